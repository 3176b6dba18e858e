"""Reading YAML as JSON's values, as OpenAPI requires.

It builds them from PyYAML's events. PyYAML's own `load` reads the country NO as false and 12:30 as 750, and its tree
of nodes leaves the process larger by fifteen times the size of the document.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from tools._api.schema import Json

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]*)")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_MERGE = "<<"
_FLAGS = ("required", "nullable", "readOnly", "explode", "additionalProperties", "uniqueItems")
_OLD_TRUTHS = {"yes": True, "on": True, "no": False, "off": False}
"""YAML 1.1's other words for true and false. They count only for one of the _FLAGS, where text has no meaning."""


def parse_yaml(text: str) -> Any:
    """The value of the first document in this text. Raises ValueError if it is not valid."""
    events = yaml.parse(text, yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader)
    try:
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        return first and _Reader(events).value(first)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>",', "at").split())) from None


class _Reader:
    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: Json = {}

    def value(self, event: yaml.NodeEvent) -> Any:
        """The value that starts with this event."""
        match event:
            case yaml.AliasEvent(anchor=anchor) if anchor in self._anchors:
                return self._anchors[anchor]
            case yaml.ScalarEvent():
                value = _scalar(event)
            case yaml.SequenceStartEvent():
                value = [self.value(item) for item in self._members()]
            case yaml.MappingStartEvent():
                value = self._mapping()
            case _:
                raise ValueError(f"*{event.anchor} refers to no anchor that ends before it")
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _members(self) -> Iterator[yaml.NodeEvent]:
        """The first event of each member of the list or mapping that is being read."""
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield event

    def _mapping(self) -> Json:
        mapping: Json = {}
        members = self._members()
        for event in members:
            key = event.value if isinstance(event, yaml.ScalarEvent) else str(self.value(event))
            value = self.value(next(members))
            if key == _MERGE:
                for inherited in value if isinstance(value, list) else [value]:
                    mapping = inherited | mapping
            elif key in _FLAGS and isinstance(value, str):
                mapping[key] = _OLD_TRUTHS.get(value.lower(), value)
            else:
                mapping[key] = value
        return mapping


def _scalar(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else _WORDS.get(text, text)
