"""Reading the file that BOT_APIS names, which has a table for each API."""

import difflib
import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from tools._api.settings import SettingError, web_address
from tools._remote.fields import HeaderValue, Text

_FIXES = {
    "missing": "it is missing",
    "model_type": "write a table, which starts with its name in brackets, such as [shop]",
    "list_type": 'write a list, such as ["getOrder"]',
    "too_short": "name at least one",
}


def base_url(text: str) -> str:
    """The URL that an operation's path is added to. Raises ValueError if it cannot be one."""
    url = web_address(text.strip()).rstrip("/")
    if "@" in urlsplit(url).netloc or re.search("[?#{}]", url):
        raise ValueError("write only the scheme, the host and a path; credentials belong in headers")
    return url


def nearest(name: str, names: Iterable[str]) -> str:
    """Advice on a misspelt name, to add to a message. Empty if no name is like it."""
    by_lower_case = {known.lower(): known for known in names}
    close = difflib.get_close_matches(name.lower(), by_lower_case, cutoff=0.4)
    return f"; the nearest are {', '.join(by_lower_case[found] for found in close)}" if close else ""


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError("write a header's name alone, such as Idempotency-Key")
    return name


HeaderName = Annotated[str, AfterValidator(str.strip), AfterValidator(_header_name)]
Name = Annotated[str, AfterValidator(str.strip)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_keys(cls, table: object) -> object:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in keys:
                raise ValueError(f"{key} is not a key; use {', '.join(keys)}")
        return table


class PreviewEntry(_Table):
    """Where a write's preview comes from."""

    source: Name = Field(alias="from")
    fields: list[Name] = []


class Entry(_Table):
    """One API."""

    openapi: Text
    url: Annotated[Text, AfterValidator(base_url)] | None = None
    headers: dict[HeaderName, HeaderValue] = Field({}, repr=False)
    operations: list[Name] = Field(min_length=1)
    idempotency_header: HeaderName | None = None
    previews: dict[str, PreviewEntry] = {}
    timeout: float = Field(30, gt=0, le=600, strict=True)

    @model_validator(mode="after")
    def _names_each_header_once(self) -> Self:
        names = self.header_names
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"the header {repeated[0]} is given twice; keep one")
        return self

    @property
    def header_names(self) -> list[str]:
        """Those of all the headers that it sets, in lower case."""
        return [name.lower() for name in (*self.headers, self.idempotency_header) if name]


def read_text(path: Path) -> str:
    """The text of a file that the operator named. Raises SettingError."""
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise SettingError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise SettingError(f"save {path} as UTF-8") from None


def load(path: Path) -> dict[str, Entry]:
    """The APIs in this file, by name. Raises SettingError."""
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingError(f"{path} is not valid TOML: {error}") from None
    if not tables:
        raise SettingError(f"{path} lists no API; add a table such as [shop], or unset BOT_APIS")
    return {name: _entry(name, table) for name, table in tables.items()}


def _entry(name: str, table: object) -> Entry:
    try:
        return Entry.model_validate(table)
    except ValidationError as error:
        # The value is left out of the message: it may be a secret.
        problem = error.errors()[0]
        fix = _FIXES.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        raise SettingError(": ".join([name, *map(str, problem["loc"]), fix])) from None
