"""`countersign tools`: what is on, what needs approval, and which setting turns on the rest."""

from argparse import Namespace

from bot.chat.tool_list import list_tools
from bot.core.texts import words
from bot.llm.prompted import describe
from bot.runtime.app import wire_rules
from bot.runtime.toolbox import open_toolbox
from bot.settings.config import Config
from bot.store.connect import open_store


async def run(arguments: Namespace) -> int:
    config = Config.load()
    async with open_store(config.process) as store, open_toolbox(config.process, config.redact) as toolbox:
        policy = wire_rules(config, store, toolbox, config.platforms).policy
        if arguments.prompt:
            print(describe(toolbox.offered()))
        else:
            print(list_tools(toolbox.offered(), toolbox, policy, words(config.chat.bot_language)))
    return 0
