"""Keeping a call's result whole for the MCP client that asked. A model gets only the start of its text."""

import json

from bot.core.call import Call
from bot.core.records import Json
from bot.core.redaction import Redactor
from tools._host import RichResult

LARGEST_WHOLE_RESULT = 8 * 1024 * 1024
"""Bytes of JSON, with pictures in base64."""


def whole_result(call: Call, result: str, stored_text: str, redact: Redactor) -> str | None:
    """The JSON to keep of a result, or None if `stored_text` is all that the call's origin takes."""
    if not call.origin.takes_whole_results:
        return None
    if isinstance(result, RichResult):
        whole = result.whole
    elif result != stored_text:
        whole = {"content": _text_blocks(result)}
    else:
        return None
    kept = json.dumps(_redacted(whole, redact), ensure_ascii=False)
    if len(kept.encode()) <= LARGEST_WHOLE_RESULT:
        return kept
    remark = f"[The call ran. Its result is over {LARGEST_WHOLE_RESULT // 1024**2} MiB, so this is only its text.]"
    return json.dumps({"content": _text_blocks(stored_text, remark)})


def _text_blocks(*texts: str) -> list[Json]:
    return [{"type": "text", "text": text} for text in texts]


def _redacted(value: object, redact: Redactor) -> object:
    match value:
        case dict():
            return {redact(name): _redacted(inner, redact) for name, inner in value.items()}
        case list():
            return [_redacted(item, redact) for item in value]
        case _:
            text = redact(str(value))
            return value if text == str(value) else text
