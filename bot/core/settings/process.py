"""Where the process keeps its data, finds its tools and logs."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from tools._host import Settings

UserPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


def postgres_url(value: str) -> str:
    if not value.startswith(("postgresql://", "postgres://")):
        raise ValueError("write a URL such as postgresql://user:password@host:5432/database")
    return value


class ProcessSettings(Settings):
    database_url: Annotated[str, AfterValidator(postgres_url)] | None = Field(None, repr=False)
    bot_data_dir: UserPath = Field(Path("data"), validate_default=True)
    bot_tools_dir: UserPath | None = None
    bot_mcp_config: UserPath | None = None
    bot_log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    bot_log_format: Annotated[Literal["text", "json"], BeforeValidator(str.lower)] = "text"
    bot_shutdown_grace: float = Field(30, ge=0)
