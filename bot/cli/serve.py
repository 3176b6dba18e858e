"""`countersign`: serve every platform that has a token."""

import asyncio
import logging
import signal
import sys
from argparse import Namespace

from bot import lifecycle
from bot.chat import commands
from bot.config.everything import Config
from bot.folders import exclusive_use
from bot.platforms.base import Platform
from bot.store.connect import open_store
from bot.texts import words
from tools._settings import SettingError

log = logging.getLogger(__name__)


async def run(arguments: Namespace) -> int:
    config = Config.load()
    if not config.platforms:
        return await _chat_instead(arguments)
    stop = asyncio.Event()
    await serve(config, stop, stop_on=(signal.SIGTERM, signal.SIGINT))
    return 0


async def serve(config: Config, stop: asyncio.Event, stop_on: tuple[signal.Signals, ...] = ()) -> None:
    _check_admins(config)
    with exclusive_use(config.process.bot_data_dir, "server"):
        async with open_store(config.process) as store, lifecycle.open_app(config, store, platforms(config)) as app:
            for number in stop_on:
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
            log.info("Serving %s", " and ".join(name.title() for name in app.platforms))
            await lifecycle.run(app, stop, config.process.bot_shutdown_grace)


def platforms(config: Config) -> dict[str, Platform]:
    """A platform's library is imported only if it has a token."""
    found: dict[str, Platform] = {}
    if config.telegram.telegram_bot_token:
        from bot.platforms.telegram import Telegram

        found["telegram"] = Telegram(config.telegram, menu={"": words("en").commands, "zh": words("zh").commands})
    if config.slack.slack_bot_token:
        from bot.platforms.slack import Slack

        found["slack"] = Slack(config.slack, commands.NAMES)
    return found


def _check_admins(config: Config) -> None:
    shared = config.chat.bot_approval_chat
    if shared and shared.partition(":")[0] not in config.platforms:
        raise SettingError("BOT_APPROVAL_CHAT: its platform has no token; set the token, or choose another chat")
    if not config.chat.bot_admins:
        log.warning("BOT_ADMINS is not set, so nothing can be approved. Write to the bot to learn your id.")


async def _chat_instead(arguments: Namespace) -> int:
    from bot.cli import chat

    advice = "set TELEGRAM_BOT_TOKEN, or SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or run `countersign init`"
    if not sys.stdin or not (sys.stdin.isatty() or sys.stdin.buffer.peek(1)):  # type: ignore[union-attr]
        raise SettingError(f"there is no platform to serve and no input to chat with: {advice}")
    print(f"Chatting in the terminal. For Telegram or Slack, {advice}.", file=sys.stderr)
    return await chat.run(arguments)
