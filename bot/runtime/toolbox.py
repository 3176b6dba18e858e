"""Loading the tools, and connecting to the servers that offer more."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.core.redaction import Redactor
from bot.core.settings.process import ProcessSettings
from tools._host import Toolbox, connect, load


@asynccontextmanager
async def open_toolbox(settings: ProcessSettings, redact: Redactor) -> AsyncIterator[Toolbox]:
    catalogue = load(settings.bot_tools_dir, settings.bot_tools_off)
    if settings.bot_mcp_config is None:
        yield Toolbox(catalogue)
        return

    async with connect(settings.bot_mcp_config, taken=catalogue.tools, data_dir=settings.bot_data_dir) as servers:
        redact.add(servers.secrets)
        redact.changing = servers.tokens
        yield Toolbox(catalogue, servers)
