"""`countersign policy`: try a policy file without putting it in force. It needs the tools, but no platform or model."""

import tempfile
from argparse import Namespace
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from bot.cli.policy_check import describe
from bot.cli.policy_explain import explain
from bot.cli.policy_people import missing_enrolments, needs_store
from bot.cli.policy_replay import replay
from bot.core import logs
from bot.core.visible import visible
from bot.policy.file import PolicyError
from bot.runtime.app import Rules, wire_rules
from bot.runtime.toolbox import open_toolbox
from bot.settings.config import Config
from bot.store import directory
from bot.store.base import Store
from bot.store.connect import open_store
from bot.store.sqlite import FILE_NAME
from tools._host import SettingError, Toolbox


async def run(arguments: Namespace) -> int:
    config = Config.load()
    path = arguments.file.expanduser() if arguments.file else config.chat.bot_policy
    if path is None and arguments.action == "check":
        raise SettingError("BOT_POLICY: it is not set, so name the file: countersign policy check FILE")
    config = replace(config, chat=config.chat.model_copy(update={"bot_policy": path}))
    process = config.process
    has_store = process.database_url or (process.bot_data_dir / FILE_NAME).exists()
    reads_store = arguments.action == "replay" or (arguments.action == "explain" and has_store)
    with tempfile.TemporaryDirectory() as folder:
        scratch = process.model_copy(update={"database_url": None, "bot_data_dir": Path(folder)})
        async with (
            open_store(process if reads_store else scratch, create=not reads_store) as store,
            open_toolbox(process, config.redact) as toolbox,
        ):
            with logs.collect_warnings() as warnings:
                rules = _read(config, store, toolbox, arguments.file)

            if needs_store(rules.policy):
                async with open_store(process, create=False) if has_store else nullcontext(store) as known:
                    rules = replace(rules, policy=rules.policy.with_directory(await known.transact(directory.get)))
                    warnings += await known.transact(partial(missing_enrolments, policy=rules.policy))

            def say(line: str) -> None:
                print(visible(config.redact(line)))

            match arguments.action:
                case "check":
                    for line in describe(rules.policy, toolbox, warnings):
                        say(line)
                case "explain":
                    for line in await explain(rules, arguments, Path(folder)):
                        say(line)
                case _:
                    async for line in replay(rules):
                        say(line)
    return 0


def _read(config: Config, store: Store, toolbox: Toolbox, named: Path | None) -> Rules:
    """Read and check the policy as a start does. A mistake is put down to the file that was named, if one was."""
    try:
        return wire_rules(config, store, toolbox, config.platforms)
    except PolicyError as error:
        if named is None:
            raise
        problems = (line.removeprefix("BOT_POLICY: ").removeprefix(f"{named} ") for line in str(error).splitlines())
        raise SettingError("\n".join(f"{named}: {problem}" for problem in problems)) from None
