import io

import pytest
from rich.console import Console

from bot.core.outgoing import Part
from bot.platforms.terminal.rendering import drawn
from tests.support.fake_model import Reply
from tests.support.stage import pay

CTRL_C, CTRL_D, LEFT = "\x03", "\x04", "\x1b[D"


async def test_a_preview_shows_the_work_and_leaves_nothing_behind(servers, tty, at_terminal):
    servers.model.will(Reply("**Slow** \x1b]0;title\x07" + "and steady " * 5, pace=0.1))
    async with at_terminal("chat"):
        await tty.answer(">", f"hllo{LEFT * 3}e\r")
        await tty.sees("**Slow**")
        assert "Working, " in tty.text
        await tty.sees("Slow \ufffd")
        await tty.answer(">", CTRL_D)
    assert tty.text.splitlines()[2:] == ["> hello", "Slow \ufffd]0;title\ufffd" + " ".join(["and steady"] * 5)]
    assert b"\x1b]" not in tty.raw


async def test_each_card_gets_its_own_answer_and_the_default_is_no(servers, tty, at_terminal):
    question = servers.model.question([pay("Ann"), pay("Bob")])
    async with at_terminal("chat"):
        await tty.answer(">", f"{question.text}\r")
        await tty.answer("Approve? [y/N]", "maybe\r")
        await tty.sees("Type y or n.")
        tty.type("\x15Y\r")
        await tty.sees("Your approval is counted.")
        await tty.answer("Approve? [y/N]", "\r")
        await tty.sees(question.answer)
        await tty.answer(">", CTRL_D)
    assert servers.ledger() == ["paid Ann 4200"]
    assert tty.text.count('payee: "Ann"') == tty.text.count("Done: receiptAnn") == tty.text.count("Denied by ann") == 1


async def test_an_unknown_outcome_can_be_left_open_and_resolved_later(servers, tty, at_terminal):
    servers.add_tools(
        "@tool(approval=True, timeout=0.1)\ndef wire(to: str) -> str: 'Wire.'; __import__('time').sleep(1)"
    )
    question = servers.model.question([("wire", {"to": "Ann"})])
    async with at_terminal("chat"):
        await tty.answer(">", f"{question.text}\r")
        await tty.answer("Approve? [y/N]", "y\r")
        await tty.answer("[y/n, or Enter to leave it open]", "\r")
        await tty.answer(">", "/pending\r")
        await servers.until(lambda: tty.text.count("leave it open") == 2)
        await tty.answer("[y/n, or Enter to leave it open]", "n\r")
        await tty.sees("It had no effect")
        await tty.answer(">", CTRL_D)


async def test_a_yes_typed_before_the_card_approves_nothing(servers, tty, at_terminal):
    servers.model.will(Reply(calls=[pay("Ann")]), Reply("Noted."))
    async with at_terminal("chat"):
        await tty.answer(">", "pay\ry\r")
        await tty.answer("Approve? [y/N]", CTRL_C)
        await tty.sees("Withdrawn by ann")
        await tty.answer(">", CTRL_D)
    assert servers.ledger() == []


async def test_ctrl_c_stops_the_turn_and_the_chat_goes_on(servers, tty, at_terminal):
    slow, quick = servers.model.question(pace=20), servers.model.question()
    async with at_terminal("chat"):
        await tty.answer(">", f"{slow.text}\r")
        await servers.until(lambda: servers.model.requests)
        tty.type(CTRL_C)
        await tty.sees("Stopped.")
        await tty.answer(">", f"{quick.text}\r")
        await tty.sees(quick.answer)
        await tty.answer(">", CTRL_D)
    assert slow.answer not in tty.text


async def test_a_request_left_open_is_shown_again_by_the_next_run(servers, tty, at_terminal):
    question = servers.model.question([pay("Ann")])
    async with at_terminal("chat"):
        await tty.answer(">", f"{question.text}\r")
        await tty.answer("Approve? [y/N]", CTRL_D)
    async with at_terminal("chat"):
        await servers.until(lambda: tty.text.count('payee: "Ann"') == 2)
        await tty.answer("Approve? [y/N]", "y\r")
        await tty.sees(question.answer)
        await tty.answer(">", CTRL_D)
    assert servers.ledger() == ["paid Ann 4200"]


@pytest.mark.parametrize(
    ("markdown", "kept"),
    [
        ("List<int> and 2*3*4", "List<int>and2*3*4"),
        ("<div>\nblock\n</div>", "<div>block</div>"),
        ("[red]not a style[/red] :smile:", "[red]notastyle[/red]:smile:"),
        ("[your bank](https://example.com/x)", "yourbank(https://example.com/x)"),
        ("![a chart](https://example.com/x.png)", "https://example.com/x.png"),
        ("&#13;&#x202e;", "&#13;&#x202e;"),
        (f"| a |\n|---|\n| {'x' * 90}END |", "x" * 90 + "END"),
        ("| a |\n|---|\n| 1 | extra |", "extra"),
        ("|" + "a|" * 30 + "\n|" + "-|" * 30 + "\n|" + "1|" * 29 + "Z|", "Z"),
        (f"```\n{'x' * 90}END\n```", "x" * 90 + "END"),
        ("> " * 30 + "deep", "deep"),
    ],
)
def test_rendering_loses_no_text(markdown, kept):
    console = Console(file=io.StringIO(), width=40)
    console.print(drawn(Part(markdown, markup="markdown"), console.width))
    assert kept in "".join(console.file.getvalue().split())
