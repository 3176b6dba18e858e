"""What a tool returns, as text for the model."""

import json
import re
from collections.abc import Collection
from typing import Any

from pydantic_core import to_jsonable_python


def as_text(result: object) -> str:
    if result is None:
        return "Done."
    if isinstance(result, str):
        return result
    try:
        return json.dumps(to_jsonable_python(result, fallback=_contents, bytes_mode="base64"), ensure_ascii=False)
    except ValueError:  # Objects that refer to each other. The tool has done its work all the same.
        return str(_contents(result))


def _contents(value: Any) -> object:
    """The values inside an object that pydantic does not know, whose text may be no more than its address."""
    kind: Any = type(value)
    if hasattr(kind, "to_dict"):  # A data frame's text leaves out most of its rows.
        return value.to_dict()
    if hasattr(kind, "keys") and hasattr(kind, "__getitem__"):  # A database row.
        return dict(value)
    if hasattr(kind, "tolist"):
        return value.tolist()
    if isinstance(value, Collection):
        return list(value)
    shows_only_its_address = kind.__str__ is object.__str__ and re.search(r" at 0x\w+>", repr(value))
    if not shows_only_its_address:
        return str(value)
    names = getattr(value, "__dict__", None) or getattr(kind, "__slots__", ())
    return {name: getattr(value, name, None) for name in names if not name.startswith("_")} or str(value)
