"""Runs work in a child process. Unlike a thread, that can be held to a deadline and a memory cap."""

import asyncio
import json
import os
import sys
from pathlib import Path
from weakref import WeakValueDictionary

from tools._api.tool import ToolError

MAX_MEMORY = 512 * 2**20
PER_CHAT = 4
_ENTRY_POINT = Path(__file__).resolve().parents[1] / "_workers" / "main.py"
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT")
# Libraries start a thread for each core, and each stack counts towards the memory cap.
_ONE_THREAD = dict.fromkeys(("TOKIO_WORKER_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"), "1")
_slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()


def process_slot(chat: str) -> asyncio.Semaphore:
    """The right to run one child process. Each chat has its own few, so that nobody waits behind another's work."""
    return _slots.setdefault(chat, asyncio.Semaphore(PER_CHAT))


async def in_child(worker: str, *, chat: str, seconds: float, memory: int = MAX_MEMORY, **arguments: object) -> str:
    """Calls `work(**arguments)` of a module in `_workers`. Whatever goes wrong there is a ToolError."""
    request = {"worker": worker, "arguments": arguments, "seconds": seconds, "memory": memory, "path": sys.path}
    environment = {name: value for name, value in os.environ.items() if name in _NEEDED_TO_START}
    async with process_slot(chat):
        child = await asyncio.create_subprocess_exec(
            sys.executable,
            "-I",
            _ENTRY_POINT,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env=environment | _ONE_THREAD,
        )
        exchange = asyncio.create_task(child.communicate(json.dumps(request, default=str).encode()))
        try:
            finished, _ = await asyncio.wait([exchange], timeout=seconds)
        finally:
            if child.returncode is None:
                child.kill()
            output, _ = await exchange
    if not finished:
        raise ToolError(f"Stopped at the time limit of {seconds:g} seconds.")
    if child.returncode:
        cause = "Its input may be damaged, or need more than the memory limit."
        raise ToolError(f"The process doing the work ended with status {child.returncode}. {cause}")
    reply: dict[str, str] = json.loads(output)
    if "error" in reply:
        raise ToolError(reply["error"])
    return reply["result"]
