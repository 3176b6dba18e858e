"""`countersign mcp login` and `logout`: the bot's account at a hosted MCP server."""

from argparse import Namespace

from bot.core.folders import prepare
from bot.core.settings.process import ProcessSettings
from tools._host import SettingError, sign_in_for


async def run(arguments: Namespace) -> int:
    settings, server = ProcessSettings.load(), arguments.server
    if settings.bot_mcp_config is None:
        raise SettingError("BOT_MCP_CONFIG: it must be set, to the file that lists the server")
    if not 0 <= arguments.port < 65_536:
        raise SettingError("--port: write a number up to 65535")
    sign_in = sign_in_for(settings.bot_mcp_config, server, settings.bot_data_dir, arguments.port)
    prepare(settings.bot_data_dir)
    if arguments.action == "login":
        await sign_in.log_in()
        print(f"Signed in to {server}. A running bot connects within a minute.")
    elif await sign_in.log_out():
        print(f"Signed out of {server}, which revoked the tokens.")
    else:
        print(f"No tokens for {server} are left here. It revoked none, so check its own settings too.")
    return 0
