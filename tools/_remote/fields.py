"""Fields of the files that list servers and APIs, in which `${NAME}` stands for an environment variable."""

import json
import os
import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

VARIABLE = re.compile(r"(?:\$\{(?:env:)?|\{env:)(?P<name>[^{}]+?)(?::-(?P<default>[^{}]*))?\}")
BARE_VARIABLE = re.compile(r"(?:^|(?<=^Bearer ))\$([A-Z_][A-Z\d_]*)$")


def _expand(value: object, info: ValidationInfo) -> object:
    """The value with each variable in it filled in."""

    def look_up(match: re.Match[str]) -> str:
        found: str | None = os.environ.get(match["name"]) or (info.context or {}).get(match["name"]) or match["default"]
        if found is None and ":" in match["name"]:
            raise ValueError(
                f"only an editor can fill in {match[0]}; put the value in .env as NAME=..., and write ${{NAME}}"
            )
        if found is None:
            raise ValueError(f"{match[0]} names no environment variable that is set; set it in .env")
        return found

    if isinstance(value, int | float):
        return json.dumps(value)
    if isinstance(value, str) and info.field_name in ("env", "headers"):
        value = BARE_VARIABLE.sub(lambda match: f"${{{match[1]}}}" if match[1] in os.environ else match[0], value)
    return VARIABLE.sub(look_up, value) if isinstance(value, str) else value


def _header_value(value: str) -> str:
    value = value.strip()
    if not (value.isascii() and value.isprintable()):
        raise ValueError("write one line of ASCII text")
    return value


Text = Annotated[str, BeforeValidator(_expand)]
HeaderValue = Annotated[Text, AfterValidator(_header_value)]
