"""SQL and charts over a chat's CSV files and workbooks. Only child processes import the libraries that do the work."""

import hashlib
import json
from collections.abc import Awaitable, Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from tools import Context, ToolError, tool
from tools._api.schema import OptionalPhrase
from tools._api.settings import Off
from tools._api.threads import in_own_thread
from tools._api.tool import Tool, built
from tools._builtin._child import MAX_MEMORY, in_child
from tools._builtin.files.folder import readable, save

SECONDS = 60.0
MAX_FILES = 10
MAX_FILE_BYTES = 50_000_000
_LIBRARIES = ("duckdb", "noto_cjk_sans_otc", "openpyxl", "python_calamine", "xlrd", "vl_convert")
_DRAWING_MEMORY = 2**30  # The JavaScript engine that draws reserves half of this, and leaves it unused.
_TIMEOUT = 3 * SECONDS  # A call may have to wait for one of its chat's processes.


def provide() -> Iterator[Tool | Off]:
    if not _installed():
        yield from (Off(name, "countersign-bot[data]") for name in ("query_files", "make_chart"))
        return

    @tool(repeatable=True, timeout=_TIMEOUT)
    async def query_files(paths: list[str], sql: str, context: Context, save_as: str = "", layout: str = "") -> str:
        """Run a DuckDB SELECT on CSV or Excel files, as in SELECT * FROM sales for sales.csv. Also lists columns.

        Args:
            save_as: Leave empty, unless asked to save as a new .csv or .xlsx file
            layout: Leave empty, unless a result says how
        """
        form = Path(save_as).suffix.lower().removeprefix(".")
        if save_as and form not in ("csv", "xlsx"):
            raise ToolError("save_as must end in .csv or .xlsx.")
        report, content = await _query(context, paths, sql, layout=layout, form=form)
        if not save_as:
            return report
        # Replacing a file is left to write_file, which an operator may have put behind an approval.
        await in_own_thread(lambda: save(context.folder, save_as, content, replace=False))
        return f"{report}\nSaved as {save_as}. send_file gives it to the chat."

    yield built(query_files)


def chart_tools(send_photo: Callable[[Context, str], Awaitable[None]]) -> Iterator[Tool]:
    """`make_chart`, if its libraries are installed. The bot adds it, as only the bot can send to a chat."""
    if not _installed():
        return

    @tool(timeout=_TIMEOUT)
    async def make_chart(
        paths: list[str],
        sql: str,
        kind: Literal["bar", "line", "scatter"],
        x: str,
        y: str,
        context: Context,
        series: str = "",
        title: OptionalPhrase = "",
        layout: str = "",
    ) -> str:
        """Send a chart of a query_files query. x, y and series name its columns."""
        chart = {"kind": kind, "x": x, "y": y, "series": series, "title": title}
        report, specification = await _query(context, paths, sql, layout=layout, chart=chart)
        _, picture = await _work("tables.draw", context, _DRAWING_MEMORY, specification=specification.decode())
        path = f"charts/{kind}-{hashlib.sha256(picture).hexdigest()[:12]}.png"
        await in_own_thread(lambda: save(context.folder, path, picture))
        await send_photo(context, path)
        return f"{report}\nThe chart is on its way to the chat, and is saved as {path}."

    yield built(make_chart)


def _installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


async def _query(context: Context, paths: list[str], sql: str, **output: object) -> tuple[str, bytes]:
    if not 1 <= len(paths) <= MAX_FILES:
        raise ToolError(f"Name 1 to {MAX_FILES} files in paths. Call list_files for the names.")
    files = await in_own_thread(lambda: {path: readable(context.folder, path, MAX_FILE_BYTES) for path in paths})
    text, content = await _work("tables.query", context, MAX_MEMORY, files=files, sql=sql, **output)
    reply = json.loads(text)
    if reply["failed"]:
        raise ToolError(reply["report"])
    return reply["report"], content


async def _work(worker: str, context: Context, memory: int, **arguments: object) -> tuple[str, bytes]:
    """The worker's reply, and what it wrote to `output`. The folder is made here, as a killed child cannot clear up."""
    scratch = await in_own_thread(TemporaryDirectory[str])
    try:
        output = Path(scratch.name, "output")
        reply = await in_child(worker, chat=context.chat, seconds=SECONDS, memory=memory, output=output, **arguments)
        return reply, await in_own_thread(lambda: output.read_bytes() if output.exists() else b"")
    finally:
        await in_own_thread(scratch.cleanup)
