"""Keeps a small model from writing a guess over a file that it has not read."""

import json
from collections.abc import Sequence
from pathlib import Path

from bot.core.history import AnsweredCall
from bot.core.records import CallState
from bot.llm.base import ProposedCall, Request
from tools._host import ToolError, in_own_thread, resolve

_READ, _WRITE = "read_file", "write_file"


async def reads_before(
    calls: Sequence[ProposedCall], made: Sequence[AnsweredCall], request: Request
) -> tuple[ProposedCall, ...]:
    """Calls that read what `calls` would replace, unless those `made` in this turn have. Older ones may be stale."""
    folder, writes = request.folder, [call for call in calls if call.name == _WRITE]
    if not (folder and writes and any(tool.name == _READ for tool in request.tools)):
        return ()
    # A read that failed counts too, or it would be made again and again.
    seen = [call for call in made if call.name == _READ or (call.name == _WRITE and call.state is CallState.DONE)]
    unread = await in_own_thread(lambda: _files(writes, folder) - _files(seen, folder))
    return tuple(ProposedCall(_READ, json.dumps({"path": path}, ensure_ascii=False)) for path in sorted(unread))


def _files(calls: Sequence[ProposedCall | AnsweredCall], folder: Path) -> set[str]:
    """Those that the calls name and that exist, each in one spelling."""
    found = set()
    for call in calls:
        try:
            if (file := resolve(folder, json.loads(call.arguments)["path"])).is_file():
                found.add(file.relative_to(folder.resolve()).as_posix())
        except (ValueError, TypeError, KeyError, OSError, ToolError):
            continue  # The gate says what is wrong with such a call.
    return found
