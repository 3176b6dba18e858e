"""`countersign`: serve every platform that has a token, and the programs that have a key."""

import asyncio
import logging
import signal
import sys
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from bot.chat import commands
from bot.core.folders import InUse, exclusive_use
from bot.platforms.base import Platform
from bot.platforms.registry import PLATFORMS
from bot.runtime import lifecycle
from bot.runtime.app import App
from bot.runtime.runners.tasks import first_to_end
from bot.runtime.sign_in import sign_in
from bot.settings.config import Config
from bot.store.base import Job
from bot.store.connect import open_store
from bot.store.erasure import rewrite_if_due
from bot.store.lease import Lease
from bot.store.sqlite import FILE_NAME
from tools._host import SettingError

log = logging.getLogger(__name__)


async def run(arguments: Namespace) -> int:
    config = Config.load()
    if not config.platforms and not config.chat.bot_api_keys:
        return await _chat_instead(arguments)
    stop = asyncio.Event()
    await serve(config, stop, on_signals=True)
    return 0


@asynccontextmanager
async def started(config: Config, rehearsal: bool = False) -> AsyncIterator[App]:
    """The part of a start that changes nothing, so that `doctor` can rehearse it beside a running bot."""
    _check_admins(config)
    async with AsyncExitStack() as stack:
        if rehearsal and not config.process.database_url:
            with suppress(InUse), exclusive_use(config.process.bot_data_dir, "server"):
                pass  # Held any longer, it would keep the bot from starting.
        elif not config.process.database_url:
            stack.enter_context(exclusive_use(config.process.bot_data_dir, "server"))
        store = await stack.enter_async_context(open_store(config.process))
        if not rehearsal and not config.process.database_url:
            await asyncio.to_thread(rewrite_if_due, config.process.bot_data_dir / FILE_NAME)
        app = await stack.enter_async_context(lifecycle.open_app(config, store, platforms(config), stores_policy=True))
        if config.operations.listens:
            from bot.runtime.web import listening

            await stack.enter_async_context(listening(config, app))
        yield app


async def serve(config: Config, stop: asyncio.Event, on_signals: bool = False) -> None:
    """Start the bot, and run it until `stop` is set."""
    process = config.process
    async with started(config) as app:
        if on_signals:
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, app.sweep.reloads.ask)
        await first_to_end(stop.wait(), sign_in(app.platforms.values(), bool(config.chat.bot_api_keys)))
        if stop.is_set():
            return
        if process.database_url:
            await _run_as_replica(config, process.database_url, app, stop)
        elif await _begin_serving(config, app, stop):
            await lifecycle.run(app, stop, process.bot_shutdown_grace)


async def _begin_serving(config: Config, app: App, stop: asyncio.Event) -> bool:
    """Put the policy in force and open the way in. False if the process is told to stop first."""
    await first_to_end(stop.wait(), lifecycle.begin_serving(app))
    if app.serving.is_set():
        served = [*map(str.title, app.platforms), *(["programs"] if config.chat.bot_api_keys else [])]
        log.info("Serving %s", " and ".join(served))
    return app.serving.is_set()


async def _run_as_replica(config: Config, url: str, app: App, stop: asyncio.Event) -> None:
    from bot.runtime.runners.leader import on_one_replica
    from bot.runtime.runners.replicas import open_runner
    from bot.store.postgres_connection import conninfo_for

    conninfo = conninfo_for(url)

    async def listen(app: App, platform: Platform) -> None:
        if config.descriptions[platform.name].polls(config.operations.bot_public_url):
            task = f"polling {platform.name.title()}"
            await on_one_replica(conninfo, app.store, task, partial(lifecycle.listen, app, platform))
        else:
            await lifecycle.listen(app, platform)

    async def work(job: Job, lease: Lease) -> None:
        await app.serving.wait()  # The runner takes jobs as soon as it is open.
        await app.work(job, lease)

    async with open_runner(conninfo, app.store, app.rules.policy.platforms, work) as runner:
        if await _begin_serving(config, app, stop):
            await lifecycle.run(app, stop, config.process.bot_shutdown_grace, runner, listen)


def platforms(config: Config) -> dict[str, Platform]:
    """An adapter for each platform that has a token."""
    menus = {"": commands.menu("en"), "zh": commands.menu("zh")}
    public_url = config.operations.bot_public_url
    return {name: each.adapter(commands.NAMES, menus, public_url) for name, each in config.descriptions.items()}


def _check_admins(config: Config) -> None:
    shared = config.chat.bot_approval_chat
    if shared and shared.partition(":")[0] not in config.platforms:
        raise SettingError("BOT_APPROVAL_CHAT: its platform has no token; set the token, or choose another chat")
    if config.platforms and not config.chat.bot_admins:
        log.warning("BOT_ADMINS is not set, so nothing can be approved. Write to the bot to learn your id.")


async def _chat_instead(arguments: Namespace) -> int:
    from bot.cli import chat

    tokens = ", or ".join(" and ".join(platform.tokens) for platform in PLATFORMS)
    advice = f"set {tokens}, or run `countersign init`"
    if not sys.stdin or not (sys.stdin.isatty() or sys.stdin.buffer.peek(1)):  # type: ignore[union-attr]
        raise SettingError(f"there is no platform to serve and no input to chat with: {advice}")
    print(f"Chatting in the terminal. To serve a platform, {advice}.", file=sys.stderr)
    return await chat.run(arguments)
