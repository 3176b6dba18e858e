"""Reading an `mcpServers` file."""

import contextlib
import json
import logging
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import json5
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from tools._mcp.names import prefix
from tools._settings import SettingError

log = logging.getLogger(__name__)
VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>[^{}]+?)(?::-(?P<default>[^{}]*))?\}")


def _expand(value: object) -> object:
    def look_up(match: re.Match[str]) -> str:
        found: str | None = os.environ.get(match["name"]) or match["default"]
        if found is None:
            raise ValueError(f"{match[0]} names no environment variable that is set")
        return found

    if isinstance(value, int | float):
        return json.dumps(value)
    return VARIABLE.sub(look_up, value) if isinstance(value, str) else value


def _transport(value: object) -> object:
    word = re.sub("[-_]", "", str(value).lower())
    return "http" if word == "streamablehttp" else word


def _web_address(url: str) -> str:
    """Kept as written: some servers need the slash at the end."""
    with contextlib.suppress(ValueError):  # Its text can quote a key in the URL.
        parts = urlsplit(url := url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise ValueError("write a URL that starts with https:// or http://")


def _header_value(value: str) -> str:
    value = value.strip()
    if not (value.isascii() and value.isprintable()):
        raise ValueError("write one line of ASCII text")
    return value


Text = Annotated[str, BeforeValidator(_expand)]
Transport = Annotated[Literal["stdio", "http", "sse"], BeforeValidator(_transport)]


class Entry(BaseModel):
    """One server. Other clients keep their own keys in the same file, so unknown ones are only reported."""

    model_config = ConfigDict(extra="allow", frozen=True)

    type: Transport | None = Field(None, validation_alias=AliasChoices("type", "transport", "transportType"))
    command: Text = ""
    args: list[Text] = []
    env: dict[str, Text] = {}
    cwd: Text = ""
    url: Annotated[Text, AfterValidator(_web_address)] = Field(
        "", validation_alias=AliasChoices("url", "serverUrl", "httpUrl")
    )
    headers: dict[str, Annotated[Text, AfterValidator(_header_value)]] = {}
    disabled: bool = False
    enabled: bool = True
    trusted: bool | list[str] = False
    include: list[str] | None = Field(None, alias="includeTools")
    exclude: list[str] = Field([], validation_alias=AliasChoices("excludeTools", "disabledTools"))
    timeout_seconds: float = Field(60, alias="timeoutSeconds", gt=0, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        return (
            {key: value for key, value in fields.items() if value is not None} if isinstance(fields, dict) else fields
        )

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either "command" or "url"')
        if self.type and (self.type == "stdio") != bool(self.command):
            raise ValueError(f'the type "{self.type}" needs "{"url" if self.command else "command"}"')
        return self

    @property
    def uses_sse(self) -> bool:
        return self.type == "sse" if self.type else urlsplit(self.url).path.rstrip("/").endswith("/sse")

    def offers(self, tool: str) -> bool:
        return tool not in self.exclude and (self.include is None or tool in self.include)

    def trusts(self, tool: str) -> bool:
        return self.trusted if isinstance(self.trusted, bool) else tool in self.trusted


def load(path: Path) -> dict[str, Entry]:
    """The servers that are switched on, by name."""
    entries: dict[str, Entry] = {}
    for name, fields in _read(path).items():
        # Skipped before it is checked: its variables need not be set.
        if isinstance(fields, dict) and (fields.get("disabled") is True or fields.get("enabled") is False):
            continue
        try:
            entry = Entry.model_validate(fields)
        except ValidationError as error:
            problem = error.errors()[0]
            fix = ": ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
            raise SettingError(f"BOT_MCP_CONFIG: server {name!r}: {fix}") from None
        if twin := next((other for other in entries if prefix(other) == prefix(name)), None):
            raise SettingError(f"BOT_MCP_CONFIG: {twin!r} and {name!r} would give tools the same names; rename one")
        if entry.model_extra:
            log.warning("MCP server %s: these keys are ignored: %s", name, ", ".join(entry.model_extra))
        if entry.enabled and not entry.disabled:
            entries[name] = entry
    return entries


def _read(path: Path) -> dict[str, Any]:
    try:
        data = path.expanduser().read_bytes()
        document = json5.loads(data.decode(json.detect_encoding(data)), allow_duplicate_keys=False)
    except OSError as error:
        raise SettingError(f"BOT_MCP_CONFIG: cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise SettingError(f"BOT_MCP_CONFIG: save {path} as UTF-8") from None
    except (ValueError, RecursionError) as error:
        where = str(error).replace("<string>:", "line ")
        raise SettingError(f"BOT_MCP_CONFIG: {path} is not valid JSON: {where}") from None
    servers = document.get("mcpServers", document.get("servers")) if isinstance(document, dict) else None
    if not isinstance(servers, dict):
        raise SettingError(f'BOT_MCP_CONFIG: {path} must hold {{"mcpServers": {{"name": {{...}}}}}}')
    return servers
