"""Reading a file of MCP servers as editors and other clients write it."""

import json
import logging
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import json5
from dotenv import dotenv_values
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from tools._api.settings import SettingError, web_address
from tools._remote.fields import HeaderValue, Text

log = logging.getLogger(__name__)
SHAPE = 'It must hold {"mcpServers": {"name": {"command": ...}}}'


def _transport(value: object) -> object:
    word = re.sub("[-_]", "", str(value).lower())
    return {"streamablehttp": "http", "local": "stdio", "remote": None}.get(word, word)


def _server_address(url: str) -> str:
    """The URL as it is written, since some servers need the slash at its end."""
    return web_address(url.strip().replace(" ", "%20"))


Transport = Annotated[Literal["stdio", "http", "sse"] | None, BeforeValidator(_transport)]


class Entry(BaseModel):
    """One server. Other clients keep their own keys in the same file, so unknown ones are only reported."""

    model_config = ConfigDict(extra="allow")

    type: Transport = Field(None, validation_alias=AliasChoices("type", "transport", "transportType"))
    command: Text = ""
    args: list[Text] = []
    env: dict[str, Text] = Field({}, validation_alias=AliasChoices("env", "environment"))
    env_file: Text = Field("", alias="envFile")
    cwd: Text = ""
    url: Annotated[Text, AfterValidator(_server_address)] = Field(
        "", validation_alias=AliasChoices("url", "serverUrl", "httpUrl")
    )
    headers: dict[str, HeaderValue] = {}
    disabled: bool = False
    enabled: bool = True
    trusted: bool | list[str] = False
    include: list[str] | None = Field(None, alias="includeTools")
    exclude: list[str] = Field([], validation_alias=AliasChoices("excludeTools", "disabledTools"))
    errors_mean_no_effect: bool = Field(False, alias="errorsMeanNoEffect")
    timeout_seconds: float = Field(60, alias="timeoutSeconds", gt=0, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _flatten(cls, fields: Any) -> Any:
        """Turns each client's way of writing a command into `command` and `args`."""
        if not isinstance(fields, dict):
            raise ValueError('write an object, such as {"command": "uvx", "args": ["mcp-server-time"]}')
        match fields.get("command"):
            case {"path": program, **more}:  # Zed.
                fields = fields | more | {"command": program}
            case [program, *arguments] if not fields.get("args"):  # OpenCode.
                fields = fields | {"command": program, "args": arguments}
            case str(line) if not fields.get("args") and shutil.which(line.partition(" ")[0]):  # Cursor.
                program, *arguments = shlex.split(line) if " " in line else [line]
                fields = fields | {"command": program, "args": arguments}
        return {key: value for key, value in fields.items() if value is not None}

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either "command" or "url", or leave the server out with "disabled": true')
        if self.type and (self.type == "stdio") != bool(self.command):
            raise ValueError(f'the type "{self.type}" needs "{"url" if self.command else "command"}"')
        return self

    @model_validator(mode="after")
    def _with_env_file(self, info: ValidationInfo) -> Self:
        if self.env_file:
            file = Path((info.context or {})["workspaceFolder"], Path(self.env_file).expanduser())
            if not file.is_file():
                raise ValueError(f"envFile: there is no file {file}")
            self.env = {name: text or "" for name, text in dotenv_values(file, encoding="utf-8-sig").items()} | self.env
        return self

    @property
    def uses_sse(self) -> bool:
        return self.type == "sse" if self.type else urlsplit(self.url).path.rstrip("/").endswith("/sse")

    @property
    def may_sign_in(self) -> bool:
        """Whether OAuth may be used. Its header would replace any credentials that the file gives."""
        has_own = "authorization" in map(str.lower, self.headers) or "@" in urlsplit(self.url).netloc
        return bool(self.url) and not has_own

    def offers(self, tool: str) -> bool:
        return tool not in self.exclude and (self.include is None or tool in self.include)

    def trusts(self, tool: str) -> bool:
        return self.trusted if isinstance(self.trusted, bool) else tool in self.trusted


def load(path: Path) -> dict[str, Entry]:
    """The servers that are switched on, by name."""
    folder = path.expanduser().absolute().parent
    workspace = folder.parent if folder.name in (".vscode", ".cursor", ".zed", ".roo", ".gemini") else folder
    editor = {"workspaceFolder": str(workspace), "workspaceFolderBasename": workspace.name}
    editor |= {"userHome": str(Path.home()), "pathSeparator": os.sep, "/": os.sep}
    entries: dict[str, Entry] = {}
    for name, fields in _read(path).items():
        # Skipped before it is checked: its variables need not be set.
        if isinstance(fields, dict) and (fields.get("disabled") is True or fields.get("enabled") is False):
            continue
        try:
            entry = Entry.model_validate(fields, context=editor)
        except ValidationError as error:
            problem = error.errors()[0]
            fix = ": ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
            raise SettingError(f"BOT_MCP_CONFIG: server {name!r}: {fix}") from None
        if entry.model_extra:
            log.warning("MCP server %s: these keys are ignored: %s", name, ", ".join(entry.model_extra))
        if entry.enabled and not entry.disabled:
            entries[name] = entry
    return entries


def _read(path: Path) -> dict[str, Any]:
    try:
        data = path.expanduser().read_bytes()
        text = data.decode(json.detect_encoding(data))
        if found := re.search(r'^(?![ \t]*//).*?"[A-Za-z]:\\[^\\/]', text, re.MULTILINE):  # json5 would drop them.
            line = text.count("\n", 0, found.end()) + 1
            raise SettingError(f"BOT_MCP_CONFIG: {path}, line {line}: double each backslash in the path")
        # Through json, because json5 leaves an escaped emoji in two halves.
        document = json.loads(json.dumps(json5.loads(text, allow_duplicate_keys=False)))
    except OSError as error:
        raise SettingError(f"BOT_MCP_CONFIG: cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise SettingError(f"BOT_MCP_CONFIG: save {path} as UTF-8") from None
    except (ValueError, RecursionError) as error:
        where = str(error).replace("<string>:", "line ")
        raise SettingError(f"BOT_MCP_CONFIG: {path} is not valid JSON: {where}. {SHAPE}") from None
    match document:  # Most clients, VS Code's mcp.json and settings.json, Zed, and OpenCode.
        case (
            {"mcpServers": dict(servers)}
            | {"servers": dict(servers)}
            | {"mcp": {"servers": dict(servers)}}
            | {"context_servers": dict(servers)}
            | {"mcp": dict(servers)}
        ):
            return servers
    raise SettingError(f"BOT_MCP_CONFIG: {path} lists no servers. {SHAPE}")
