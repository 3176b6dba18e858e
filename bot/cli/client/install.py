"""`countersign hook --install`: add the hook to a coding agent's user settings."""

import json
import os
import re
import shlex
import sys
import tempfile
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from typing import Any

from bot.cli.client.events import EventName
from bot.cli.client.json_text import with_member, without_comments
from bot.cli.client.request import Bot, Json, Misconfigured, say
from bot.cli.client.saved import saved_bot, saved_path

_MARGIN = 60
"""Seconds by which the agent's time-out is longer than the hook's own."""
_OUR_COMMAND = re.compile(r"(countersign'?|-m bot) hook\b")
_OR_REFUSE = "|| { echo 'countersign: the hook did not permit this call.' >&2; exit 2; }"
"""For a hook that cannot start, or is killed. Status 2 refuses only together with some text."""


@dataclass(frozen=True, kw_only=True)
class Agent:
    """Where a coding agent keeps its hooks, and what it takes in one."""

    folder: str
    """Under the home folder."""
    file: str
    folder_variable: str = ""
    home_variable: str = ""
    before_every_call: EventName = EventName.PRE_TOOL_USE
    in_place_of_prompt: EventName | None = EventName.PERMISSION_REQUEST
    timeout_units_per_second: int = 1
    has_fail_closed_switch: bool = True
    takes_comments: bool = False
    left_to_do: str

    @property
    def settings_path(self) -> Path:
        home = Path(os.environ.get(self.home_variable) or Path.home())
        return Path(os.environ.get(self.folder_variable) or home / self.folder) / self.file


AGENTS = {
    "claude": Agent(
        folder=".claude",
        file="settings.json",
        folder_variable="CLAUDE_CONFIG_DIR",
        left_to_do="Restart Claude Code.",
    ),
    "codex": Agent(
        folder=".codex",
        file="hooks.json",
        folder_variable="CODEX_HOME",
        left_to_do="Start Codex, and trust the hook in /hooks. Until then Codex skips it in silence.",
    ),
    "gemini": Agent(
        folder=".gemini",
        file="settings.json",
        home_variable="GEMINI_CLI_HOME",
        before_every_call=EventName.BEFORE_TOOL,
        in_place_of_prompt=None,
        timeout_units_per_second=1000,
        has_fail_closed_switch=False,
        takes_comments=True,
        left_to_do="Restart Gemini CLI. Its own prompt stays, whatever the hook says.",
    ),
}


def install(agent: Agent, timeout: int, every_call: bool) -> int:
    """Save the address and the key, and put the hook in the agent's settings in place of any earlier one of ours."""
    event = agent.before_every_call if every_call else agent.in_place_of_prompt or agent.before_every_call
    path = agent.settings_path
    try:
        bot = _bot_to_save()
        text, settings = _read(agent)
        hooks = _with_hook(settings.get("hooks", {}), event, _hook_entry(agent, timeout))
        _write(saved_path(), json.dumps({"url": bot.url, "key": bot.key}), mode=0o600)
        _write(path, with_member(text, "hooks", hooks), mode=path.stat().st_mode if path.exists() else 0o600)
    except (Misconfigured, OSError) as error:
        say(f"{error}. The hook is not installed.")
        return os.EX_CONFIG
    print(f"The hook is in {path}. The bot's address and the key are in {saved_path()}.")
    if event is agent.in_place_of_prompt:
        print("It is asked where the agent would ask you. With --every-call it is asked before every tool.")
    if switch := _switch_against_hooks(settings):
        print(f"Remove {switch} from {path}. Until then no hook runs.")
    print(agent.left_to_do)
    print("Take COUNTERSIGN_KEY out of the agent's environment, which its commands can read.")
    if not _knows_key(bot):
        print(f"The bot at {bot.url} is away or does not take this key. Until it does, the hook refuses everything.")
    return 0


def _switch_against_hooks(settings: Json) -> str:
    """The setting that turns all of an agent's hooks off, or ""."""
    match settings:
        case {"disableAllHooks": True}:
            return "disableAllHooks"
        case {"hooksConfig": {"enabled": False}}:
            return "hooksConfig.enabled"
    return ""


def _bot_to_save() -> Bot:
    saved = None if "COUNTERSIGN_KEY" in os.environ else saved_bot()
    return saved or Bot.from_environment()


def _knows_key(bot: Bot) -> bool:
    try:
        status, answer = bot.exchange("GET", "/none")
    except (OSError, HTTPException):
        return False
    return status == HTTPStatus.NOT_FOUND and answer is not None


def _hook_entry(agent: Agent, timeout: int) -> Json:
    # The agent's PATH may be another. Without -P, a folder named bot in the agent's project would be run instead.
    script = Path(sys.argv[0]).absolute()
    program = [str(script)] if script.name == "countersign" else [sys.executable, "-P", "-m", "bot"]
    command = shlex.join([*program, "hook", "--timeout", f"{timeout}s"])
    entry = {"type": "command", "command": command, "timeout": (timeout + _MARGIN) * agent.timeout_units_per_second}
    if agent.has_fail_closed_switch:
        return entry | {"onFailure": "block"}
    return entry | {"command": f"{command} {_OR_REFUSE}"}


def _read(agent: Agent) -> tuple[str, Json]:
    """The text of the agent's settings, and what it says."""
    path = agent.settings_path
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        text = text if text.strip() else "{}\n"
        settings: Json = json.loads(without_comments(text) if agent.takes_comments else text)
    except ValueError as error:
        raise Misconfigured(f"{path} is not JSON in UTF-8 ({error}), so it is left as it is") from None
    if not _has_hooks_in_order(settings):
        raise Misconfigured(f"the hooks in {path} are not laid out as the agent takes them, so it is left as it is")
    return text, settings


def _has_hooks_in_order(settings: object) -> bool:
    events = settings.get("hooks", {}) if isinstance(settings, dict) else None
    return isinstance(events, dict) and all(isinstance(events.get(name, []), list) for name in EventName)


def _with_hook(hooks: Json, event: EventName, entry: Json) -> Json:
    events = dict(hooks)
    for name in EventName:
        groups = [rest for group in events.get(name, []) for rest in _without_ours(group)]
        if name is event:
            groups.append({"hooks": [entry]})
        if groups:
            events[name] = groups
        elif events.get(name):
            del events[name]
    return events


def _without_ours(group: Any) -> list[object]:
    """A group of hooks without ours, or no group if it had nothing else."""
    match group:
        case {"hooks": [_, *_] as hooks}:
            others = [hook for hook in hooks if not _is_ours(hook)]
            return [{**group, "hooks": others}] if others else []
    return [group]


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_COMMAND.search(str(hook.get("command"))))


def _write(path: Path, text: str, mode: int) -> None:
    """Replace a file in one step. A link, as into a repository of dotfiles, stays a link."""
    target = path.resolve()
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as private:
        draft = Path(private, target.name)
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
        draft.chmod(mode)
        draft.replace(target)
