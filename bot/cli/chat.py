"""`countersign chat`: the same loop, in the terminal.

It never changes the stored policy. It judges by its own BOT_POLICY or, if that is not set, by the stored one.
"""

import asyncio
import signal
import sys
from argparse import Namespace
from functools import partial

from bot.agent.steps import active_turn
from bot.core.folders import chat_folder, exclusive_use
from bot.platforms.terminal.base import NAME, ChatStatus, Piped, Terminal
from bot.runtime import lifecycle
from bot.settings.config import Config
from bot.store import calls, chats, outbox, turns
from bot.store.base import Store, Transaction
from bot.store.connect import open_store
from bot.store.watched import WatchedStore, on_call_ended
from tools._host import SettingError


async def run(arguments: Namespace) -> int:
    config = Config.load()
    stop = asyncio.Event()
    if not sys.stdin or not sys.stdout:
        raise SettingError("there is no input to chat with: run it in a terminal, or pipe one message a line")
    with exclusive_use(config.process.bot_data_dir, NAME):
        async with open_store(config.process) as store:
            terminal = _terminal(config, store)
            watched = WatchedStore(store, on_call_ended(terminal.note))
            async with lifecycle.open_app(config, watched, {NAME: terminal}) as app:
                await app.store.transact_retrying(app.sweep.restore.review)
                for number in (signal.SIGTERM, signal.SIGHUP):
                    asyncio.get_running_loop().add_signal_handler(number, stop.set)
                await lifecycle.run(app, stop, config.process.bot_shutdown_grace)
    return 0


def _terminal(config: Config, store: Store) -> Terminal:
    status = partial(chat_status, store)
    folder = partial(chat_folder, config.process.bot_data_dir)
    if sys.stdin.isatty() and sys.stdout.isatty():
        from bot.platforms.terminal.interactive import Interactive

        return Interactive(status, folder)
    return Piped(status, folder)


async def chat_status(store: Store, chat: str) -> ChatStatus:
    """Whether the bot is still working in a chat, and which of its calls wait for a decision."""
    return await store.transact_retrying(partial(_status, chat))


def _status(chat: str, tx: Transaction) -> ChatStatus:
    chats.lock(tx, chat)  # So that no step commits between the reads.
    unsettled = calls.unsettled(tx, chat)
    waiting = [call.id for call in unsettled if call.has_cards and tx.now < call.expires_at]
    working = len(waiting) < len(unsettled) or active_turn(turns.open_in(tx, chat), unsettled)
    return ChatStatus(bool(working or outbox.depth(tx, chat)), waiting)
