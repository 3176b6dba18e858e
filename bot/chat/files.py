"""The tool that gives a file back to the chat."""

from bot.core.outgoing import File
from bot.core.texts import words
from bot.store import calls, outbox
from bot.store.base import Store, Transaction
from tools._host import Context, Tool, ToolError, built, resolve, tool


def send_file_tool(store: Store) -> Tool:
    @tool
    async def send_file(path: str, context: Context) -> str:
        """Send a file from the chat's folder to the chat."""
        file = resolve(context.folder, path)
        if not file.is_file():
            raise ToolError(f"there is no file {path!r}. list_files shows the names.")
        if not file.stat().st_size:
            raise ToolError("the file is empty, and a chat takes no empty files.")

        def enqueue(tx: Transaction) -> None:
            if call := calls.get(tx, context.call_id):
                failure = words(call.origin.sender.language).file_not_sent.format(name=file.name)
                outbox.add(tx, call.origin.route, File(path, failure))

        await store.persist(enqueue)
        return f"{file.name} is on its way to the chat."

    return built(send_file)
