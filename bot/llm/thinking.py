"""Reasoning that a model writes into its text, between <think> tags."""

import re

_OPEN, _CLOSE = "<think>", "</think>"
# In code or in a JSON string the tags are the subject, and stay.
_QUOTED = r'(```.*?(?:```|\Z)|`[^`\n]*`|"(?:[^"\\\n]|\\.)*")'
_BLOCK = re.compile(rf"{_QUOTED}|<think>.*?</think>|^[ \t]*<think>.*", re.DOTALL | re.MULTILINE)
_BLOCK_SO_FAR = re.compile(rf"{_QUOTED}|<think>.*?(?:</think>|\Z)", re.DOTALL)
_LONE_CLOSE = re.compile(r"^</think>|</think>$", re.MULTILINE)


def unopened_thought(text: str) -> int:
    """Where the leading thought ends, or 0. Some chat templates open it for the model, so only its end is marked."""
    close = _LONE_CLOSE.search(text) if _CLOSE in text else None
    return close.end() if close and _OPEN not in text[: close.start()] else 0


def final_text(text: str) -> str:
    return _without(_BLOCK, text)


def draft_text(text: str) -> str:
    """Also holds back an end that may yet become a tag."""
    start = text.rfind("<", -len(_CLOSE))
    if start >= 0 and any(tag.startswith(text[start:]) and tag != text[start:] for tag in (_OPEN, _CLOSE)):
        text = text[:start]
    return _without(_BLOCK_SO_FAR, text)


def _without(block: re.Pattern[str], text: str) -> str:
    text = text[unopened_thought(text) :]
    return (block.sub(r"\1", text) if _OPEN in text else text).strip()
