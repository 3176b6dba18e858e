"""Reasoning that a model writes ahead of its answer, between <think> tags. Anywhere else the tags are text."""

import re

_THOUGHTS = re.compile(r"(?:\s*+(?:<think>.*?(?:</think>|\Z)|</think>))*+", re.DOTALL)


def final_text(text: str) -> str:
    return _THOUGHTS.sub("", text, count=1).strip()


def draft_text(text: str) -> str:
    """Also holds back a start that may yet become a tag."""
    text = final_text(text)
    return "" if "<think>".startswith(text) or "</think>".startswith(text) else text
