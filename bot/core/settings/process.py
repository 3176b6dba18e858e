"""Where the process keeps its data, finds its tools, logs and listens."""

import re
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tools._host import CommaList, Settings, Url

UserPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


def postgres_url(value: str) -> str:
    if not value.startswith(("postgresql://", "postgres://")):
        raise ValueError("write a URL such as postgresql://user:password@host:5432/database")
    return value


class ProcessSettings(Settings):
    database_url: Annotated[str, AfterValidator(postgres_url)] | None = Field(None, repr=False)
    bot_data_dir: UserPath = Field(Path("data"), validate_default=True)
    bot_tools_dir: UserPath | None = None
    bot_tools_off: CommaList[str] = ()
    bot_mcp_config: UserPath | None = None
    bot_apis: UserPath | None = None
    bot_log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    bot_log_format: Annotated[Literal["text", "json"], BeforeValidator(str.lower)] = "text"
    bot_shutdown_grace: float = Field(30, ge=0)


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _address(value: str) -> Address:
    """Read `host:port`. A port alone is for this machine. `:8080` is refused: elsewhere it means every interface."""
    found = re.fullmatch(r"(?:http://)?(?:(?:\[([\w:.%]+)\]|([\w.-]+)):)?(\d{1,5})/?", value, re.ASCII)
    if not found or not 0 < int(found[3]) < 65_536:
        raise ValueError("write a host and a port: 127.0.0.1:8080 for this machine, or 0.0.0.0:8080 for any")
    return Address(found[1] or found[2] or "127.0.0.1", int(found[3]))


_Listen = Annotated[Address, BeforeValidator(_address)]


class OperationsSettings(Settings):
    """What a server listens on, how long /mcp waits, and how long records are kept."""

    bot_public_url: Url | None = None
    bot_listen: _Listen | None = None
    bot_metrics_listen: _Listen | None = None
    bot_mcp_wait: float = Field(50, ge=0, le=3600)
    bot_retention_days: int | None = Field(None, gt=0, le=36_500)

    @property
    def listens(self) -> bool:
        return bool(self.bot_listen or self.bot_metrics_listen)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.bot_public_url and re.search(r"[?#{}]", self.bot_public_url):
            raise ValueError("BOT_PUBLIC_URL: write only a host and, if need be, a path, as in https://example.com/bot")
        if self.bot_public_url and not self.bot_listen:
            raise ValueError(missing_listen("BOT_PUBLIC_URL"))
        if self.bot_listen and self.bot_listen == self.bot_metrics_listen:
            raise ValueError("BOT_METRICS_LISTEN: choose another port than BOT_LISTEN's, so that metrics stay private")
        return self


def missing_listen(needed_by: str) -> str:
    return f"BOT_LISTEN: {needed_by} needs it; set the address that your proxy passes requests to, as in 127.0.0.1:8080"
