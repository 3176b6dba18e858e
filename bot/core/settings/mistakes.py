"""Settings that can be read, but are unlikely to do what was meant. No warning quotes what may be a secret."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from bot.core.settings.chat import is_word
from bot.core.settings.config import setting_names
from bot.core.settings.environment import ENV_FILE, Entry, read_entries
from tools._host import tidy

_ELSEWHERE = {
    "BOT_API_KEY": "OPENAI_API_KEY",
    "BOT_TOKEN": "TELEGRAM_BOT_TOKEN",
    "OPENAI_API_BASE": "OPENAI_BASE_URL",
    "OPENAI_API_URL": "OPENAI_BASE_URL",
    "OPENAI_MODEL": "BOT_MODEL",
    "TELEGRAM_API_KEY": "TELEGRAM_BOT_TOKEN",
    "TELEGRAM_API_TOKEN": "TELEGRAM_BOT_TOKEN",
}
"""What other programs call our settings."""


def likely_mistakes(environment: Mapping[str, str] = os.environ) -> Iterator[str]:
    values = {name: value for name, raw in environment.items() if (value := tidy(raw))}
    entries, known = read_entries(), setting_names()
    in_file = {entry.name.upper() for entry in entries}
    for name in sorted(values.keys() - known):
        if name.upper() not in values.keys() - {name}:  # From `.env`, a name is also set in upper case.
            meant = _meant(name.upper(), known, values, name in in_file)
            if (meant or name.startswith("BOT_")) and not _read_by_own_tools(name, values):
                cure = f"did you mean {meant}?" if meant else "docs/reference/settings.md lists the settings"
                yield f"{name} is not a setting, and is ignored; {cure}"
    for entry in entries:
        if entry.name.upper() in known and (problem := _misread(entry)):
            yield f"{ENV_FILE}, line {entry.line}: {entry.name} {problem}"
    for name in ("BOT_ADMINS", "BOT_ALLOWED", "BOT_APPROVAL_CHAT"):
        for typed in filter(is_word, re.findall(r"slack\s*[:：]\s*([uwcgd]\w+)", values.get(name, ""), re.IGNORECASE)):
            yield f"{name}: {typed} looks like a name; write the id from the Slack profile or channel details"
    if "BOT_MODEL" in values and not values.keys() & {"OPENAI_API_KEY", "OPENAI_BASE_URL"}:
        yield "BOT_MODEL is ignored, and the embedded model runs; set OPENAI_API_KEY or OPENAI_BASE_URL too"
    if re.fullmatch(r"[EM]ST|Etc/GMT[+-][1-9]\d?", values.get("BOT_TIMEZONE", ""), re.IGNORECASE):
        yield "BOT_TIMEZONE has no summer time, and Etc/GMT+7 is behind UTC; name a city, such as America/New_York"
    if not ENV_FILE.exists() and (stray := [name for name in (".env.txt", "env.txt", "env") if Path(name).is_file()]):
        yield f"{stray[0]} is not read; if it has your settings, rename it to {ENV_FILE}"


def _meant(name: str, known: Collection[str], values: Collection[str], in_file: bool) -> str | None:
    """The environment is full of other programs' names, so one that is not in `.env` must be closer to count."""
    if name in _ELSEWHERE:
        return _ELSEWHERE[name]
    if name.startswith("BOT_") and name.removeprefix("BOT_") in known:
        return name.removeprefix("BOT_")
    if name.startswith("BOT_"):  # Without the prefix, which makes any two look alike.
        rests = {each.removeprefix("BOT_"): each for each in sorted(known)}
        close = get_close_matches(name.removeprefix("BOT_"), rests, 1, 0.7)
        return rests[close[0]] if close else None
    if any(each in name and each in values for each in known):
        return None  # A spare, such as OPENAI_API_KEY_2.
    words = name.split("_")
    longer = [each for each in known if each.startswith(words[0]) and len(words) > 1 and {*words} < {*each.split("_")}]
    close = get_close_matches(name, known, 1, 0.87) or get_close_matches(name, longer, 1)
    if in_file and not close:
        close = get_close_matches(f"BOT_{name.removeprefix('COUNTERSIGN_')}", known, 1, 0.9)
    return close[0] if close else None


def _read_by_own_tools(name: str, values: Mapping[str, str]) -> bool:
    files = [*Path(folder).expanduser().rglob("*.py")] if (folder := values.get("BOT_TOOLS_DIR")) else []
    for file in (*files, Path(values.get("BOT_MCP_CONFIG", "")).expanduser()):
        with suppress(OSError):
            if re.search(rf"\b{re.escape(name)}\b", file.read_text(encoding="utf-8", errors="replace")):
                return True
    return False


def _misread(entry: Entry) -> str | None:
    quote = entry.source.partition("=")[2].lstrip()[:1]
    is_prose = entry.name.upper() == "BOT_SYSTEM_PROMPT"
    if quote not in "\"'" and re.match("#" if is_prose and entry.value else r"#\w", entry.comment):
        return "ends at the #, which starts a comment; put the value in quotes, or the comment on its own line"
    if quote == '"' and not is_prose and re.search(r"[\a\b\f\v]|^([A-Za-z]:|\.+).*[\t\n\r]", entry.value):
        return "loses its backslashes in double quotes; write a Windows path with no quotes"
    if not is_prose and re.search(r"\$\{\w+\}|^\$[A-Z_]+(/|$)", entry.value):
        return "has a $NAME, which is not expanded; write the value itself, or ~ for the home folder"
    return None
