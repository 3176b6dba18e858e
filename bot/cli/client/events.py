"""What a coding agent's event asks for, as an action and its arguments."""

import hashlib
import json
import re
import shlex
import socket
from enum import StrEnum
from pathlib import Path
from typing import Any

from bot.cli.client.masking import Mask
from bot.cli.client.request import Json, NotPermitted
from bot.cli.client.words import plain_words

_POSIX_SHELLS = ("Bash", "run_shell_command", "exec_command", "shell", "shell_command", "local_shell")
_OTHER_SHELLS = ("PowerShell",)
_DIRECTORY_FIELDS = ("dir_path", "workdir")
"""With these, Gemini CLI and Codex run a command elsewhere than in the session's directory."""
_LONGEST_ACTION = 64
_LARGEST_INPUT = 256 * 1024
"""The bot takes no more, and to split a much longer command would take minutes."""


class EventName(StrEnum):
    """The events that come before a tool is used."""

    PRE_TOOL_USE = "PreToolUse"
    BEFORE_TOOL = "BeforeTool"
    PERMISSION_REQUEST = "PermissionRequest"


def read_event(data: bytes) -> tuple[EventName, Json]:
    """An event's name, and the whole event."""
    try:
        event = json.loads(data)
        return EventName(event["hook_event_name"]), event
    except (ValueError, KeyError, TypeError):
        raise NotPermitted(f"standard input must be the JSON of one of the events {', '.join(EventName)}") from None


def action_of(event: Json, mask: Mask) -> Json:
    """The `action` and the `arguments` to ask for, without the caller's secrets."""
    tool = event.get("tool_name")
    if not tool or not isinstance(tool, str) or "tool_input" not in event:
        raise NotPermitted("the event lacks tool_name or tool_input")
    given = event["tool_input"]
    if len(json.dumps(given, ensure_ascii=False)) > _LARGEST_INPUT:
        raise NotPermitted(f"the tool's input is over {_LARGEST_INPUT // 1024} KiB")
    directory = Path(event.get("cwd") or Path.cwd())
    if tool in (*_POSIX_SHELLS, *_OTHER_SHELLS):
        return {"action": "shell", "arguments": _shell_arguments(tool, given, directory, mask)}
    arguments = {"input": given, "directory": str(directory), "host": socket.gethostname()}
    return {"action": _legal_name(tool), "arguments": mask(arguments)}


def _shell_arguments(tool: str, given: Any, directory: Path, mask: Mask) -> Json:
    match given:
        case {"command": str(command)} if command.strip():
            pass
        case {"command": [_, *_] as listed}:
            command = shlex.join(listed)
        case _:
            raise NotPermitted("the event's tool_input has no command")
    for field in _DIRECTORY_FIELDS:
        if elsewhere := given.get(field):
            directory = (directory / elsewhere).resolve()
    words = plain_words(command) if tool in _POSIX_SHELLS else []
    arguments = {"command": command, "words": words, "directory": str(directory), "host": socket.gethostname()}
    masked: Json = mask(arguments)
    # A rule would judge the masked words, and those are not what runs.
    return masked if masked == arguments else masked | {"words": []}


def _legal_name(tool: str) -> str:
    """A tool's name as an action's. One that is too long ends in a digest, so that no two become the same."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", tool)
    if len(name) <= _LONGEST_ACTION:
        return name
    ending = f"_{hashlib.sha256(tool.encode()).hexdigest()[:8]}"
    return name[: _LONGEST_ACTION - len(ending)] + ending
