"""Showing untrusted text so that what a reader sees is what it is."""

import json
import re
import shlex
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The records take long to import, and the hook needs none.
    from bot.core.records import Person

# Three marks that Telegram deletes, then letters and marks that draw nothing.
# Controls, format characters and odd spaces are found by their category.
_BLANK = re.compile(
    "[\u030a\u0333\u033f\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U0001d159\U000e0100-\U000e01ef]"
)


def visible(text: str) -> str:
    """Text that is safe to show. On one line, with invisible and direction-changing characters spelled out."""
    if text.isascii() and text.isprintable():
        return text
    return re.sub("[^ -~]", lambda found: _spell(found[0]), text)


def literal(value: object) -> str:
    """A value that is safe to show.

    As JSON, where a string's own backslashes and quotes are escaped, so that it cannot pose as anything else.
    """
    return visible(json.dumps(value, ensure_ascii=False))


def shell_line(command: Sequence[str]) -> str:
    """A command on one line that is safe to show, and that bash would read back as these very words."""
    shown = [_shell_word(word) for word in command]
    if command and "=" in command[0] and shown[0] == command[0]:
        shown[0] = f"'{command[0]}'"  # It would read as an assignment.
    return " ".join(shown)


def _shell_word(word: str) -> str:
    if visible(word) == word:
        return shlex.quote(word)
    escaped = re.sub(r"['\\]", r"\\\g<0>", word)
    spelled = "".join(each if visible(each) == each else _shell_escape(each) for each in escaped)
    return f"$'{spelled}'"


def _shell_escape(character: str) -> str:
    if character in "\t\n\r":
        return visible(character)
    return f"\\u{ord(character):04x}" if character <= "\uffff" else f"\\U{ord(character):08x}"


def excerpt(text: str, length: int) -> str:
    """The start of a text, on one line and safe to show."""
    start = text[: length * 2]
    shown = visible(re.sub(r"\s*\n\s*", " ", start) if "\n" in start else start)
    return shown if len(shown) <= length and len(text) <= length * 2 else shown[:length] + "…"


def who(person: "Person") -> str:
    """A person's name, with the account that a name cannot fake."""
    return f"{excerpt(person.name, 40)} ({person.account})"


def _spell(character: str) -> str:
    hidden = unicodedata.category(character)[0] in "CZ" or _BLANK.match(character)
    return json.dumps(character)[1:-1].replace("\x7f", r"\u007f") if hidden else character
