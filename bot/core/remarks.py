"""How a turn's prompt sets apart what its sender did not write: quoted lines, and the bot's remarks in brackets."""

import re

from bot.core.visible import literal

_QUOTE = ">"
_QUOTED_VOICE = "[The quoted voice message says:"


def quoted(line: str) -> str:
    return f"{_QUOTE} {line}"


def quoted_voice(speech: str) -> str:
    return f"{_QUOTED_VOICE} {literal(speech)}]"


def uploaded(name: str) -> str:
    return f"[Uploaded, and saved in the chat's folder as: {name}]"


def without_quotes(prompt: str) -> str:
    return "\n".join(line for line in prompt.split("\n") if not line.startswith((_QUOTE, _QUOTED_VOICE)))


def without_remarks(prompt: str) -> str:
    return re.sub(r"(?m)^\[.*\]$", "", prompt).strip()
