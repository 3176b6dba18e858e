import asyncio

import psutil
import pytest

from tools import ToolError
from tools._builtin import run_python as module
from tools._builtin.run_python import run_python


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("print(sum(range(101)))", "5050"),
        ("import json, math\nprint(json.dumps([math.isqrt(17)]))\nprint('好')", "[4]\n好"),
        ("print('first')\n{'a': 2**70}", "first\n{'a': 1180591620717411303424}"),
        ("x = 1", "The code ran and printed nothing."),
        ("class A: pass\nprint(1)\nA()", "1\n[The last value cannot be shown. Use print.]"),
    ],
)
async def test_it_returns_what_was_printed(use, code, output):
    assert await use(run_python, code=code) == output


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\nif x print(x)", "line 2.*SyntaxError"),
        ("print('so far')\n\n1 / 0", "so far.*line 3.*ZeroDivisionError"),
        ("import socket", "No module named"),
        ("import subprocess", "No module named"),
        ("import os\nprint(os.getenv('PATH'))", "not supported"),
        ("x = 'a' * 10**11", "MemoryError"),
        ("x = []\nwhile True: x.append('a' * 10**6)", "MemoryError"),
        ("print('a' * 10**7)\n1 / 0", "characters cut.*ZeroDivisionError"),
    ],
)
async def test_a_failure_says_what_and_where(use, code, message):
    with pytest.raises(ToolError, match=f"(?s){message}"):
        await use(run_python, code=code)


@pytest.mark.parametrize("action", ["print(open({!r}).read())", "open({!r}, 'w').write('new')"])
async def test_files_are_out_of_reach(use, context, action):
    (file := context.folder / "a.txt").write_text("old")
    with pytest.raises(ToolError, match="PermissionError"):
        await use(run_python, code=action.format(str(file)))
    assert file.read_text() == "old"


async def test_nothing_is_kept_between_calls(use):
    await use(run_python, code="word = 'plum'")
    with pytest.raises(ToolError, match="NameError"):
        await use(run_python, code="print(word)")


async def test_long_output_keeps_both_ends(use):
    output = await use(run_python, code="for n in range(50000): print(n)")
    assert len(output) < 11_000
    assert output.split()[0] == "0"
    assert output.split()[-1] == "49999"
    assert "characters cut" in output


@pytest.mark.parametrize("grace", [5, -0.1], ids=["by the sandbox", "from outside"])
async def test_endless_code_is_stopped_and_not_retried(use, monkeypatch, grace):
    monkeypatch.setattr(module, "SECONDS", 0.3)
    monkeypatch.setattr(module, "_GRACE", grace)
    with pytest.raises(ToolError, match="time limit") as raised:
        await use(run_python, code="while True: pass")
    assert raised.value.__context__ is None  # The bot retries what a TimeoutError caused.


async def test_cancelling_ends_the_sandbox(use):
    before = set(psutil.Process().children())
    call = asyncio.create_task(use(run_python, code="while True: pass"))
    while not (busy := [child for child in set(psutil.Process().children()) - before if child.cpu_times().user > 0.05]):
        await asyncio.sleep(0.01)
    call.cancel()
    await asyncio.wait([call])
    assert not (await asyncio.to_thread(psutil.wait_procs, busy, timeout=5))[1]
