import asyncio
import io
import signal
import sys

import pytest

from bot.core.folders import exclusive_use
from tests.support.fake_model import Reply
from tests.support.stage import ADMIN, lookup, pay
from tools._host import SettingError


async def test_each_line_is_answered_before_the_next_is_read(servers, command):
    first, second = servers.model.question([lookup("A", 0.1)]), servers.model.question(body="**bold**")
    status, output = await command("chat", typed=f"\ufeff{first.text}\r\n\n  \n/RESET\n{second.text}")
    assert status == 0
    assert output == f"receiptA {first.answer}\nStarted a new conversation.\n**bold** {second.answer}\n"
    assert servers.model.requests[0]["messages"][-1]["content"] == first.text


async def test_a_path_is_a_question_and_bytes_that_are_no_text_do_no_harm(servers, command):
    assert await command("chat", typed=b"/etc/hosts caf\xe9?\n") == (0, "Noted.\n")
    assert servers.model.requests[0]["messages"][-1]["content"] == "/etc/hosts caf\ufffd?"


async def test_piped_input_denies_and_says_why_even_if_a_yes_follows(servers, command):
    question = servers.model.question([pay("Ann"), pay("Bob")])
    status, output = await command("chat", typed=f"{question.text}\ny\n")
    assert status == 0
    assert servers.ledger() == []
    assert output.count("Reason: Piped input approves nothing") == 2
    assert ["approves nothing" in result for result in servers.results(question)] == [True, True]


async def test_a_request_whose_preview_is_slow_is_waited_for(servers, command):
    servers.add_tools(
        "import time\n\n"
        "@tool(approval=True, preview=lambda: time.sleep(0.5) or 'All of it')\n"
        'def wipe() -> str:\n    """Wipe it."""\n    return "Wiped"\n'
    )
    question = servers.model.question([("wipe", {})])
    _, output = await command("chat", typed=question.text)
    assert output.startswith("wipe\nRequest ")
    assert question.answer in output


async def test_control_characters_from_the_model_are_not_printed(servers, command):
    servers.model.will(Reply("a\x1b[2Jb\rc\x9bd\u202ee\tf"))
    assert await command("chat", typed="hi\n") == (0, "a\ufffd[2Jb\ufffdc\ufffdd\ufffde\tf\n")


async def test_a_file_is_given_by_its_place(servers, command):
    write = ("write_file", {"path": "a.txt", "content": "x"})
    question = servers.model.question([write], [("send_file", {"path": "a.txt"})])
    _, output = await command("chat", typed=question.text)
    folder = servers.folder / "data/files/terminal%3Aann"
    assert f"a.txt is in {folder}\n" in output
    assert (folder / "a.txt").read_text() == "x"


async def test_a_turn_that_was_cut_off_is_answered_by_the_next_run(servers, begin, command, monkeypatch):
    question = servers.model.question([lookup("A")])
    servers.model.latency = 30
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(question.text.encode())))
    cut_off = begin("chat")
    await servers.until(lambda: servers.model.requests)
    cut_off.cancel()
    await asyncio.wait([cut_off])
    servers.model.latency = 0
    assert await command("chat") == (0, f"receiptA {question.answer}\n")


async def test_beside_a_server_neither_touches_the_others_requests(servers, command):
    await servers.start()
    _, card = await servers.request(pay("Ann"), "Ann")
    question = servers.model.question([pay("Bob")])
    _, output = await command("chat", typed=f"/pending\n{question.text}\n")
    assert output.startswith("No request is waiting.")
    assert "Bob" not in servers.shown(ADMIN)
    await servers.press(ADMIN, card, "approve")
    assert await servers.until(servers.ledger) == ["paid Ann 4200"]


async def test_a_second_terminal_on_the_same_folder_is_refused(servers, command):
    with exclusive_use(servers.folder / "data", "terminal"), pytest.raises(SettingError, match="BOT_DATA_DIR"):
        await command("chat")


async def test_with_no_token_the_command_chats_and_ctrl_c_ends_it_cleanly(servers):
    del servers.env["TELEGRAM_BOT_TOKEN"]
    pipe = asyncio.subprocess.PIPE
    process = await servers.spawn(stdin=pipe, stdout=pipe, stderr=pipe)
    try:
        process.stdin.write(b"hello\n")
        assert await asyncio.wait_for(process.stdout.readline(), 60) == b"Noted.\n"
    finally:
        process.send_signal(signal.SIGINT)
    assert await process.wait() == 130
    assert (await process.stderr.read()).decode().count("\n") == 1
    process.stdin.close()


async def test_each_call_and_its_end_is_one_line_on_standard_error(servers, begin, monkeypatch, capsys):
    sums = [[("calculator", {"expression": expression})] for expression in ("6 * 7", "1 / 0")]
    question = servers.model.question(*sums, [("no\x1b[2J\ntool", {"text": "x" * 999})], [pay("Ann")])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(question.text.encode())))
    await begin("chat")
    output, errors = capsys.readouterr()
    done, failed, unknown, denied = errors.splitlines()
    assert done == '[done] calculator {"expression": "6 * 7"} → 42'
    assert failed.startswith('[failed] calculator {"expression": "1 / 0"} → The result is undefined')
    assert unknown.isprintable()
    assert len(unknown) < 500
    assert denied.startswith("[denied] ")
    assert "[done]" not in output
