"""A server's result as text for the model, which should read each thing once and no binary data."""

import json
import re
from collections.abc import Sequence

from mcp import types

# In a data URI, or too long for a word or an id. Both cases must occur, which spares hexadecimal and gene sequences.
BASE64 = re.compile(r"(?<=;base64,)[\w+/=]+|(?<![\w+/])(?=[\w+/]*?[a-z])(?=[\w+/]*?[A-Z])[\w+/]{400,}=*", re.ASCII)


def text_of(result: types.CallToolResult) -> str:
    """A result as the model reads it."""
    parts = [_block(block) for block in result.content]
    if result.structured_content is not None:
        rest = _not_yet_said(result.structured_content, _sayings(result, parts))
        parts += [json.dumps(each, ensure_ascii=False) for each in rest]
    text = "\n".join(parts)
    for block in result.content:  # Some servers repeat their blocks as the structured content.
        if blob := getattr(block, "data", None) or getattr(getattr(block, "resource", None), "blob", None):
            text = text.replace(json.dumps(blob), '"[base64 left out]"')
    return BASE64.sub("[base64 left out]", text)


def _sayings(result: types.CallToolResult, texts: Sequence[str]) -> set[str]:
    """All that the blocks say: each alone and all together, as text and as the JSON that the text may be."""
    if not texts:
        return set()
    values = [_json_or_text(text) for text in texts]
    blocks = [block.model_dump(mode="json", by_alias=True, exclude_none=True) for block in result.content]
    return {_comparable(each) for each in (*texts, *values, texts, values, "\n".join(texts), blocks)}


def _not_yet_said(structured: object, sayings: set[str]) -> list[object]:
    """What a structure adds to the blocks, or no item if it adds nothing.

    Servers wrap their text in a field of any name, sometimes beside others. Among others, a number or a flag stays,
    as its name may be all that tells what it is.
    """
    if _comparable(structured) in sayings:
        return []
    if not isinstance(structured, dict) or not structured:
        return [structured]
    rest = {
        name: value
        for name, value in structured.items()
        if _comparable(value) not in sayings or (len(structured) > 1 and not isinstance(value, str | list | dict))
    }
    return [rest] if rest else []


def _json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _comparable(value: object) -> str:
    return json.dumps(value.strip() if isinstance(value, str) else value, sort_keys=True)


def _block(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
        case _:
            return f"[{block.type} content, which cannot be shown]"
