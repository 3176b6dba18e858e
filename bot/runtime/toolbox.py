"""Loading the tools, and connecting to the servers that offer more."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.core.redaction import Redactor
from bot.core.settings.process import ProcessSettings
from tools._host import Toolbox, connect, load, load_apis


@asynccontextmanager
async def open_toolbox(settings: ProcessSettings, redact: Redactor) -> AsyncIterator[Toolbox]:
    catalogue = load(settings.bot_tools_dir, settings.bot_tools_off)
    apis = load_apis(settings.bot_apis, taken=catalogue.tools)
    redact.add(secret for api in apis for secret in api.secrets)
    if settings.bot_mcp_config is None:
        yield Toolbox(catalogue, apis=apis)
        return

    taken = [*catalogue.tools, *(name for api in apis for name in api.tools)]
    async with connect(settings.bot_mcp_config, taken=taken, data_dir=settings.bot_data_dir) as servers:
        redact.add(servers.secrets)
        redact.changing = servers.tokens
        yield Toolbox(catalogue, servers, apis)
