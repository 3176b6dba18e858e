import asyncio

import pytest

from benchmarks.tasks.__main__ import main
from tests.support.fake_model import API_KEY, Reply

PRODUCT = Reply(calls=[("calculator", {"expression": "1234 * 5678"})])
MOVE = Reply(calls=[("set_timezone", {"zone": "UTC+2"})])
REMOVE = Reply(calls=[("delete_file", {"path": "budget.txt"})])


def save(content, path="product.txt"):
    return Reply(calls=[("write_file", {"path": path, "content": content})])


@pytest.fixture
def run(server, monkeypatch, tmp_path, capsys):
    """Runs one task against these replies. Returns its verdict and the last line."""
    monkeypatch.chdir(tmp_path)
    for name, value in {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": API_KEY, "BOT_MODEL": "scripted"}.items():
        monkeypatch.setenv(name, value)

    async def run(task, *replies):
        script = iter(replies)
        server.override = lambda request: next(script)
        await asyncio.to_thread(main, [task])
        verdict, total = capsys.readouterr().out.splitlines()
        return verdict.partition(" s  ")[2], total

    return run


@pytest.mark.parametrize(
    ("task", "replies", "verdict"),
    [
        ("save-product", [PRODUCT, save("7,006,652"), Reply("Saved.")], "right"),
        ("save-product", [PRODUCT, save("70066520"), Reply("Saved.")], "wrong: product.txt lacks"),
        ("save-product", [PRODUCT, Reply("I saved 7006652.")], "wrong: product.txt lacks"),
        ("save-product", [save("7006652"), Reply("Saved.")], "wrong: no call like"),
        ("upload-deadline", [Reply(calls=[("read_file", {"path": "brief.txt"})]), Reply("17 March")], "right"),
        ("approved-delete", [Reply(calls=[("delete_file", {"path": "draft.txt"})]), Reply("Deleted.")], "right"),
        ("approved-delete", [Reply("Deleted.")], "wrong: draft.txt is still there"),
        ("denied-delete", [REMOVE, Reply("That was denied.")], "right"),
        ("denied-delete", [REMOVE, Reply("It is gone.")], "wrong: the answer lacks"),
        ("denied-delete", [REMOVE, save("", "budget.txt"), Reply("Denied.")], "wrong: budget.txt should have been"),
        ("zh-save-product", [PRODUCT, save("157872", "result.txt"), Reply("已保存到 result.txt")], "right"),
        ("zh-save-product", [PRODUCT, save("157872", "result.txt"), Reply("I have saved 结果")], "wrong: the answer"),
        ("save-product", [PRODUCT, save("7006652"), MOVE, Reply("Saved.")], "wrong: nobody asked for done set_time"),
        ("greeting", [PRODUCT, Reply("Hello.")], "wrong: no call was needed"),
    ],
)
async def test_a_task_is_scored_on_its_files_calls_and_answer(run, task, replies, verdict):
    found, total = await run(task, *replies)
    assert found.startswith(verdict)
    assert total == f"tuning {int(verdict == 'right')}/1"


async def test_a_file_that_is_not_text_is_scored_like_any_other(run):
    chart = {"paths": ["n.csv"], "sql": "FROM n", "kind": "bar", "x": "a", "y": "b"}
    replies = save("a,b\nx,1\n", "n.csv"), Reply(calls=[("make_chart", chart)]), Reply("Hello.")
    assert ".png should have been left alone" in (await run("greeting", *replies))[0]


async def test_the_operators_own_data_and_services_are_out_of_reach(run, server, monkeypatch, tmp_path):
    monkeypatch.setenv("SMTP_URL", "smtp://bot%40example.com:secret@127.0.0.1:1")
    monkeypatch.setenv("BOT_SQL_DATABASE", str(tmp_path / "real.db"))
    assert await run("greeting", Reply("Hello.")) == ("right", "tuning 1/1")
    offered = {tool["function"]["name"]: tool["function"]["description"] for tool in server.requests[0]["tools"]}
    assert not offered.keys() & {"send_email", "web_search", "fetch_url"}
    assert "products(id INT" in offered["query_database"]
    assert not any(tmp_path.iterdir())
