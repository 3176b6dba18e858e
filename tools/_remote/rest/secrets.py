"""The secrets in an API's headers, and taking them out of what it answers."""

import base64
import html
import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress

_ABOUT_THE_FORMAT = re.compile(
    r"(accept(-charset|-encoding|-language)?|content-type|user-agent): .*|.*version: v?\d{1,4}([.-]\d+)*([.-][a-z]+)?",
    re.IGNORECASE,
)
"""Headers that hold no secret. To hide a version such as 2022-11-28 would be to refuse every call with that date."""
_SHORTEST = 4
_SHORTEST_PART = 8
"""A shorter part of a value is a word such as Bearer. A shorter secret is hidden only where it stands alone."""
_START_OF_WORD = r"(?:(?<![A-Za-z0-9])|(?<=\\[bfnrt])|(?<=\\u[0-9a-fA-F]{4}))"
"""Also after one of JSON's escapes, which end in a letter or a digit."""


def secrets_in(headers: Mapping[str, str]) -> set[str]:
    """The headers' values, and the parts of them that an API might repeat by themselves."""
    secrets = set()
    for name, value in headers.items():
        if _ABOUT_THE_FORMAT.fullmatch(f"{name}: {value}"):
            continue
        scheme, _, credentials = value.rpartition(" ")
        secrets |= {value, credentials}
        if scheme.lower() == "basic":
            with suppress(ValueError):
                value = base64.b64decode(credentials).decode()
                secrets |= {value, value.partition(":")[2]}
        without_names = re.sub(r"[\w.-]+=(?=[^=\s])", " ", value)
        secrets |= {part for part in re.split(r'[\s,;:"]+', without_names) if len(part) >= _SHORTEST_PART}
    return {secret for secret in secrets if len(secret) >= _SHORTEST and secret not in ("true", "false")}


class Concealer:
    """Call it with an API's words to get them without these secrets, however JSON, HTML or a URL spells them."""

    def __init__(self, secrets: Collection[str]) -> None:
        patterns = [_pattern(secret) for secret in sorted(secrets, key=len, reverse=True)]
        self._patterns = [re.compile(pattern) for pattern in patterns]

    def __call__(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub("[secret]", text)
        return text


def _pattern(secret: str) -> str:
    spelt = "".join(each if each.isascii() and each.isalnum() else _spellings(each) for each in secret)
    return spelt if len(secret) >= _SHORTEST_PART else f"{_START_OF_WORD}{spelt}(?![A-Za-z0-9])"


def _spellings(character: str) -> str:
    code = ord(character)
    escaped = rf"\\{{1,2}}u{code:04x}|%{code:02x}|&#0*{code};|&#x0*{code:x};|{re.escape(html.escape(character))}"
    return rf"(?i:{escaped}|{re.escape(json.dumps(character)[1:-1])}|\\{{0,3}}{re.escape(character)})"
