"""Reading, writing, listing and deleting the files of a chat."""

import asyncio
import sqlite3
from pathlib import Path
from weakref import WeakValueDictionary

from cachetools import TTLCache

from tools import Context, ToolError, tool
from tools._api.threads import in_own_thread
from tools._builtin._child import in_child
from tools._builtin.files.folder import (
    EARLIER,
    MAX_BYTES,
    cache_entry,
    explained,
    readable,
    remove,
    save_keeping,
    sizes,
)
from tools._builtin.files.previews import changes, loss
from tools._workers.documents.pages import SECONDS, paginate, stored_page

_DEADLINE = SECONDS + 10  # The child stops by itself first, and keeps what it has read.
_readers: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()
_failures: TTLCache[Path, str] = TTLCache(256, ttl=30)  # Or each page asked for in one reply would try again.


@tool(repeatable=True, timeout=120)
async def read_file(path: str, context: Context, page: int = 1, encoding: str = "") -> str:
    """Read a saved or uploaded file by name: text, CSV, PDF, DOCX or Excel.

    Args:
        encoding: Only to mend wrong letters, e.g. cp1252
    """
    # One at a time in a chat: the first call converts the file, and the others find its pages.
    async with _readers.setdefault(context.folder, asyncio.Lock()):
        file, cache, converted = await in_own_thread(lambda: _locate(context.folder, path, encoding))
        if failure := _failures.get(cache):
            raise ToolError(failure)
        try:
            if not converted:
                await in_child(
                    "documents.pages", chat=context.chat, seconds=_DEADLINE, path=file, encoding=encoding, cache=cache
                )
            text, count = await in_own_thread(lambda: stored_page(cache, page))
        except ToolError as error:
            _failures[cache] = str(error)
            raise
        except sqlite3.Error:
            raise ToolError("The file changed while it was being read. Try again.") from None
    return numbered(text, page, count) or "The file is empty."


@tool(repeatable=True, preview=changes, trusted_result=True, title="Write the file {path}")
def write_file(path: str, content: str, context: Context) -> str:
    """Save exactly this text under a file name, replacing what it held. To copy one, read it first."""
    if Path(path).suffix.lower() in (".pdf", ".docx", ".xlsx", ".xlsb", ".xls", ".ods"):
        raise ToolError("Only text can be written. Use a name that ends in .txt, .md or .csv.")
    kept = save_keeping(context.folder, path, content.encode())
    return f"Saved {path} ({len(content):,} characters)." + (f" What it held is kept as {kept}." if kept else "")


@tool(repeatable=True)
def list_files(context: Context, page: int = 1) -> str:
    """List this chat's files."""
    files = sorted(sizes(context.folder).items(), key=lambda file: file[0].startswith(f"{EARLIER}/"))
    lines = [f"{name} ({size:,} bytes)" for name, size in files]
    pages = list(paginate(["\n".join(lines)]))
    return numbered("".join(pages[page - 1 : page]), page, len(pages)) or "This chat has no files."


@tool(approval=True, preview=loss, destinations=["path"], title="Delete the file {path}")
def delete_file(path: str, context: Context) -> str:
    """Delete a file by name."""
    remove(context.folder, path)
    return f"Deleted {path}."


def _locate(folder: Path, path: str, encoding: str) -> tuple[Path, Path, bool]:
    """The file, where its pages are kept, and whether they are there yet."""
    file = readable(folder, path, MAX_BYTES)
    with explained(path):
        cache = cache_entry(folder, file, encoding)
        return file, cache, cache.exists()


def numbered(text: str, page: int, count: int) -> str:
    """A page's text, with its number if there are several. Raises ToolError if there is no such page."""
    if not 1 <= page <= count:
        raise ToolError(f"There is no page {page}. The first is 1, the last {count}.")
    if count == 1:
        return text
    more = f" For more, use page={page + 1}." if page < count else ""
    return f"{text}\n[Page {page} of {count}.{more}]"
