"""Changing one member of a JSON object in a person's file, so that their comments and layout stay."""

import json
import re

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|(?P<comment>//[^\n]*|/\*.*?\*/)', re.DOTALL)
_NEXT_NAME = re.compile(r'\s*[{,]\s*(?P<name>"(?:[^"\\]|\\.)*+")\s*:\s*')
_NEW_LINE = "\n  "


def without_comments(text: str) -> str:
    """The text with spaces in place of its comments, so that all else keeps its line and column."""

    def blank(found: re.Match[str]) -> str:
        return re.sub(".", " ", found[0]) if found["comment"] else found[0]

    return _STRING_OR_COMMENT.sub(blank, text)


def with_member(text: str, name: str, value: object) -> str:
    """The text of a valid object, with this member set. Comments within its old value move ahead of the new one."""
    bare = without_comments(text)
    places = _places_of_values(bare)
    written = json.dumps(value, indent=2, ensure_ascii=False).replace("\n", _NEW_LINE)
    if place := places.get(name):
        comments = [comment for comment in _STRING_OR_COMMENT.findall(text[place]) if comment]
        return text[: place.start] + _NEW_LINE.join([*comments, written]) + text[place.stop :]
    inside = bare.index("{") + 1
    ending = "," if places else "\n"
    return f"{text[:inside]}{_NEW_LINE}{json.dumps(name)}: {written}{ending}{text[inside:]}"


def _places_of_values(bare: str) -> dict[str, slice]:
    places = {}
    end = 0
    while member := _NEXT_NAME.match(bare, end):
        _, end = json.JSONDecoder().raw_decode(bare, member.end())
        places[json.loads(member["name"])] = slice(member.end(), end)
    return places
