"""The tools that give a file or a chart to the chat, and the copies that wait to be sent."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath

from bot.core.folders import chat_folder, chat_folders
from bot.core.outgoing import File
from bot.core.texts import words
from bot.store import calls, outbox
from bot.store.base import Store, Transaction
from tools._host import (
    Context,
    Tool,
    ToolError,
    built,
    chart_tools,
    held,
    held_copies,
    hold,
    in_own_thread,
    resolve,
    tool,
)

_LONGEST_UNQUEUED = 3600
"""Seconds. A copy is made just before its message is queued."""


def file_tools(store: Store) -> list[Tool]:
    @tool
    async def send_file(path: str, context: Context) -> str:
        """Send a file by name to the chat."""
        file = resolve(context.folder, path)
        if not file.is_file():
            raise ToolError(f"There is no file {path!r}.")
        if not file.stat().st_size:
            raise ToolError("The file is empty, and a chat takes no empty files.")
        await _send(store, context, path)
        return f"{file.name} is on its way to the chat."

    return [built(send_file), *chart_tools(partial(_send, store, photo=True))]


async def _send(store: Store, context: Context, path: str, photo: bool = False) -> None:
    """Queue a file, to be sent as it is now."""
    await in_own_thread(partial(hold, context.folder, path, context.call_id))

    def enqueue(tx: Transaction) -> None:
        if (call := calls.get(tx, context.call_id)) and not calls.is_abandoned(tx, call.id):
            failure = words(call.origin.sender.language).file_not_sent.format(name=PurePath(path).name)
            outbox.add(tx, call.origin.route, File(path, failure, photo=photo, copy=call.id))

    await store.transact_retrying(enqueue)


def content_of(file: File, chat: str, data_dir: Path) -> bytes:
    """What a queued file held when it was given."""
    folder = chat_folder(data_dir, file.chat or chat)
    return (held(folder, file.copy) if file.copy else resolve(folder, file.path)).read_bytes()


async def discard_copy(store: Store, file: File, chat: str, data_dir: Path) -> None:
    """Delete the copy of a file, unless it still waits in the outbox."""
    if file.copy and file.copy not in await store.transact_retrying(outbox.held_copies):
        with suppress(OSError):
            await asyncio.to_thread(held(chat_folder(data_dir, file.chat or chat), file.copy).unlink)


async def discard_stray_copies(store: Store, data_dir: Path) -> None:
    """Delete the copies that a crash has left behind."""
    cutoff = time.time() - _LONGEST_UNQUEUED
    waiting = await store.transact_retrying(outbox.held_copies)

    def discard() -> None:
        for folder in chat_folders(data_dir):
            for key, copy in held_copies(folder).items():
                with suppress(OSError):
                    if key not in waiting and copy.stat().st_mtime < cutoff:
                        copy.unlink()

    await asyncio.to_thread(discard)
