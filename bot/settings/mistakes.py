"""Warnings about settings that can be read, but are unlikely to do what was meant. None of them quotes a value."""

import os
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from bot.core.settings.environment import ENV_FILE, Entry, parse, read_text
from bot.settings.config import setting_names
from tools._host import tidy

_LEAST_LIKENESS = 0.8
"""OPENAI_KEY is this close to OPENAI_API_KEY. A user's own SHOP_API_KEY is not as close to any setting."""


def likely_mistakes() -> Iterator[str]:
    """A warning for each misspelt name in the environment, and for each value that `.env` changes unexpectedly."""
    known = setting_names()
    names = {name.upper() for name, value in os.environ.items() if tidy(value)}
    for name in sorted(names - known):
        if warning := _misspelt(name, known):
            yield warning
    for entry in parse(read_text()):
        if entry.name.upper() in known and (problem := _misread(entry)):
            yield f"{ENV_FILE}, line {entry.line}: {entry.name} {problem}"


def _misspelt(name: str, known: Collection[str]) -> str | None:
    if close := get_close_matches(name, known, n=1, cutoff=_LEAST_LIKENESS):
        return f"{name} is not a setting, and is ignored; did you mean {close[0]}?"
    if name.startswith("BOT_"):
        return f"{name} is not a setting, and is ignored; docs/reference/settings.md lists the settings"
    return None


def _misread(entry: Entry) -> str | None:
    written = entry.source.partition("=")[2].lstrip()
    is_quoted = written.startswith(('"', "'"))
    is_prose = entry.name.upper() == "BOT_SYSTEM_PROMPT"
    # Outside prose, "# note" is surely a comment, but "#support" may be a channel.
    comment_may_be_meant = entry.comment if is_prose and entry.value else re.match(r"#\w", entry.comment)
    if comment_may_be_meant and not is_quoted:
        return "ends at the #, which starts a comment; put the value in quotes, or the comment on its own line"
    # In "C:\team" the \t has become a tab. Only prose and lists have a use for line breaks.
    has_escapes = re.search(r"[\a\b\f\v]|^([A-Za-z]:|\.+).*[\t\n\r]", entry.value)
    if has_escapes and written.startswith('"') and not is_prose:
        return "loses its backslashes in double quotes; write a Windows path with no quotes"
    return None
