"""Reasoning that a model writes at the start of its text, where its server has not taken it out."""

import re

_TAG_NAMES = ("think", "thinking", "thought", "thoughts", "reasoning", "seed:think", "mm:think", "scratchpad")
_MARKERS = {
    **{f"<{name}>": f"</{name}>" for name in _TAG_NAMES},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
"""What opens it, and what then closes it, in lower case."""
_BLOCKS = "|".join(rf"{re.escape(start)}.*?(?:{re.escape(end)}|\Z)|{re.escape(end)}" for start, end in _MARKERS.items())
_OPENING_THOUGHTS = re.compile(rf"(?:\s*+(?:{_BLOCKS}))*+", re.DOTALL | re.IGNORECASE)
_LONGEST_MARKER = max(map(len, (*_MARKERS, *_MARKERS.values())))


def without_thoughts(text: str) -> str:
    """The text less the reasoning that opens it. Anywhere else, such tags are text."""
    return _OPENING_THOUGHTS.sub("", text, count=1).strip()


def may_become_marker(draft: str) -> bool:
    start = draft[: _LONGEST_MARKER + 1].lower()
    return any(marker.startswith(start) for marker in (*_MARKERS, *_MARKERS.values()))
