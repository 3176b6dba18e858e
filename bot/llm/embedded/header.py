"""Reads the facts that we need from the head of a GGUF file.

`gguf.GGUFReader` makes several arrays for each token, which for SmolLM3 adds 11 seconds and 600 MB to a start.
"""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from gguf import GGUFValueType, TokenType

_TEMPLATES = {"smollm3": Path(__file__).with_name("smollm3.jinja")}
_STRUCT_CODES: dict[int, str] = {
    GGUFValueType.UINT8: "B",
    GGUFValueType.INT8: "b",
    GGUFValueType.UINT16: "H",
    GGUFValueType.INT16: "h",
    GGUFValueType.UINT32: "I",
    GGUFValueType.INT32: "i",
    GGUFValueType.UINT64: "Q",
    GGUFValueType.INT64: "q",
    GGUFValueType.FLOAT32: "f",
    GGUFValueType.FLOAT64: "d",
    GGUFValueType.BOOL: "?",
}


@dataclass(frozen=True)
class Header:
    context_tokens: int
    control_tokens: tuple[str, ...]
    template: str
    """The chat template to use in place of the file's own, if any."""


def read_header(file: Path) -> Header:
    """Raises ValueError for a file that is no GGUF language model."""
    try:
        with file.open("rb") as stream:
            magic, _version, _tensors, count = struct.unpack("<4sIQQ", stream.read(24))
            if magic != b"GGUF":
                raise ValueError("it is not a GGUF file")
            fields = {_value(stream, GGUFValueType.STRING): _value(stream, _number(stream, "I")) for _ in range(count)}
        architecture = fields["general.architecture"]
        ours = _TEMPLATES[architecture].read_text(encoding="utf-8") if architecture in _TEMPLATES else ""
        template = ours or fields.get("tokenizer.chat_template", "")
        tokens = zip(fields["tokenizer.ggml.tokens"], fields.get("tokenizer.ggml.token_type", ()), strict=False)
        return Header(
            fields[f"{architecture}.context_length"],
            tuple(token for token, kind in tokens if _is_control(token, kind, template)),
            ours,
        )
    except (struct.error, KeyError, OverflowError, MemoryError):
        raise ValueError("it is damaged, or is no language model in GGUF form") from None


def _is_control(token: str, kind: int, template: str) -> bool:
    # Some templates also frame results with ordinary added tokens. The call tags are spared: prompts teach them.
    frames = kind == TokenType.USER_DEFINED and token.startswith("<") and token in template
    return kind == TokenType.CONTROL or (frames and not token.endswith("tool_call>"))


def _value(stream: BinaryIO, kind: int) -> Any:
    if kind == GGUFValueType.STRING:
        return stream.read(_number(stream, "Q")).decode(errors="replace")
    if kind == GGUFValueType.ARRAY:
        item_kind = _number(stream, "I")
        count = _number(stream, "Q")
        return [_value(stream, item_kind) for _ in range(count)]
    return _number(stream, _STRUCT_CODES[kind])


def _number(stream: BinaryIO, code: str) -> Any:
    return struct.unpack(f"<{code}", stream.read(struct.calcsize(f"<{code}")))[0]
