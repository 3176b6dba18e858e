"""Where the process keeps its data, finds its tools and logs."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from tools._settings import Settings

UserPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class ProcessSettings(Settings):
    bot_data_dir: UserPath = Field(Path("data"), validate_default=True)
    bot_tools_dir: UserPath | None = None
    bot_mcp_config: UserPath | None = None
    bot_log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    bot_log_format: Annotated[Literal["text", "json"], BeforeValidator(str.lower)] = "text"
    bot_shutdown_grace: float = Field(30, ge=0)
