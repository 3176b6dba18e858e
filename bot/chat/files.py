"""The tools that give a file or a chart to the chat."""

from functools import partial
from pathlib import PurePath

from bot.core.outgoing import File
from bot.core.texts import words
from bot.store import calls, outbox
from bot.store.base import Store, Transaction
from tools._host import Context, Tool, ToolError, built, chart_tools, resolve, tool


def file_tools(store: Store) -> list[Tool]:
    @tool
    async def send_file(path: str, context: Context) -> str:
        """Send a file from the chat's folder to the chat."""
        file = resolve(context.folder, path)
        if not file.is_file():
            raise ToolError(f"There is no file {path!r}.")
        if not file.stat().st_size:
            raise ToolError("The file is empty, and a chat takes no empty files.")
        await _send(store, context, path)
        return f"{file.name} is on its way to the chat."

    return [built(send_file), *chart_tools(partial(_send, store, photo=True))]


async def _send(store: Store, context: Context, path: str, photo: bool = False) -> None:
    def enqueue(tx: Transaction) -> None:
        if call := calls.get(tx, context.call_id):
            failure = words(call.origin.sender.language).file_not_sent.format(name=PurePath(path).name)
            outbox.add(tx, call.origin.route, File(path, failure, photo=photo))

    await store.transact_retrying(enqueue)
