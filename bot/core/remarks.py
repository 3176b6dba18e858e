"""How a turn's prompt sets apart what its sender did not write: quoted lines, and the bot's remarks in brackets."""

import re

from bot.core.visible import literal

_QUOTED_VOICE = "[The quoted voice message says:"


def quoted(line: str) -> str:
    return f"> {line}"


def quoted_voice(speech: str) -> str:
    return f"{_QUOTED_VOICE} {literal(speech)}]"


def uploaded(name: str) -> str:
    return f"[Uploaded, and saved in the chat's folder as: {name}]"


def without_quotes(prompt: str) -> str:
    """Their headings go too, as they hold a name that someone else chose."""
    return re.sub(rf"(?m)^(\[.*\]\n> |> |{re.escape(_QUOTED_VOICE)}).*\n?", "", prompt).strip()


def without_remarks(prompt: str) -> str:
    return re.sub(r"(?m)^\[.*\]$", "", prompt).strip()
