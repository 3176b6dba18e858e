"""Starting the parts in order, and stopping them in reverse."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from bot.agent.context import open_responder
from bot.core.abilities import API
from bot.core.records import platform_of
from bot.gate import reload
from bot.llm.transcription import open_transcriber
from bot.platforms.base import Platform
from bot.runtime.app import App, wire, wire_rules
from bot.runtime.runners.tasks import TaskRunner, first_to_end
from bot.runtime.toolbox import open_toolbox
from bot.settings.config import Config
from bot.store.base import Job, Store
from bot.store.lease import Runner
from tools._host import in_own_thread

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_app(
    config: Config, store: Store, platforms: Mapping[str, Platform], stores_policy: bool = False
) -> AsyncIterator[App]:
    """Load and check every part. It writes nothing to the store, as the start may still fail."""
    async with AsyncExitStack() as stack:
        for platform in platforms.values():
            stack.push_async_callback(platform.close)
        toolbox = await stack.enter_async_context(open_toolbox(config.process, config.redact))
        rules = await in_own_thread(partial(wire_rules, config, store, toolbox, list(platforms)))  # Checks the policy.
        if stores_policy:
            await reload.refuse_missing_setting(store, rules.gate)
        # Last, as the embedded model may be a long download, and a wrong setting should not wait for it.
        needed = not (config.chat.bot_api_keys and rules.policy.serves(API))
        responder = await stack.enter_async_context(open_responder(config.model, needed))
        transcribe = await stack.enter_async_context(open_transcriber(config.model))
        app = wire(config, rules, platforms, responder, transcribe)
        stack.push_async_callback(app.sweep.directory.close)
        yield app


async def begin_serving(app: App) -> None:
    """The last step of a server's start, and the first that changes the store. It puts the policy file in force."""
    # First, as a press on a card from before a restore may be waiting.
    await app.store.transact_retrying(app.sweep.restore.review)
    await app.sweep.directory.read_groups(app.rules.policy)
    await reload.at_start(app.store, app.rules.gate)
    await app.sweep.directory.read_accounts()
    app.serving.set()


async def listen(app: App, platform: Platform) -> None:
    await platform.listen(app.intake.receive)


async def run(
    app: App,
    stop: asyncio.Event,
    grace: float,
    runner: Runner | None = None,
    listen: Callable[[App, Platform], Coroutine[Any, Any, None]] = listen,
) -> None:
    """Work until `stop` is set, a platform's input ends or a token is rejected. Then let running calls finish."""
    runner = runner or TaskRunner(app.work)

    def wake(job: Job) -> None:
        if platform_of(job.chat) == API:
            app.requests.watcher.nudge()
        if app.rules.policy.serves(job.chat):
            runner.wake(job)

    app.store.wake = wake
    listeners = (listen(app, platform) for platform in app.platforms.values())
    home_tabs = (each.keep_current() for each in app.home_tabs)
    try:
        await first_to_end(stop.wait(), app.sweep.run(runner), *listeners, *home_tabs)
    finally:
        await runner.stop(grace)
        for name, pacer in app.delivery.pacers.items():
            if pacer.waited:
                log.info("Messages waited %.1f s in all for the rate limits of %s", pacer.waited, name.title())
