import math
from pathlib import Path
from stat import S_ISREG

from tools import Context, ToolError, tool
from tools._child import in_child
from tools._folder import MAX_BYTES, explained, remove, resolve, save, sizes
from tools._threads import in_own_thread

PAGE = 11_800  # Leaves room for the notes around a page.
DOCUMENT_SECONDS = 25.0
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "cp950", "cp932", "cp949", "cp1252", "cp1251"]
_PDF, _ZIP, _OLD_OFFICE = b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@tool(repeatable=True)
async def read_file(path: str, context: Context, page: int = 1) -> str:
    """Read a saved or uploaded file: text, CSV, PDF, DOCX or XLSX.

    Args:
        path: Its name in the chat's folder
    """
    file, signature = await in_own_thread(lambda: _open(context.folder, path))
    if signature == _OLD_OFFICE:
        raise ToolError("This Office file is in an old format or has a password. Save it as a plain DOCX or XLSX.")
    if signature not in (_PDF, _ZIP):
        return await in_own_thread(lambda: _text_page(file, path, page))
    enough = max(page, 1) * PAGE + 1
    text = await in_child(
        "documents", chat=context.chat, seconds=DOCUMENT_SECONDS, path=file, pdf=signature == _PDF, enough=enough
    )
    return _page(text if text.strip() else "The document has no text.", page, whole=len(text) < enough)


@tool(repeatable=True)
def write_file(path: str, content: str, context: Context) -> str:
    """Save text to a file, replacing what it held.

    Args:
        path: Its name in the chat's folder
    """
    if Path(path).suffix.lower() in (".pdf", ".docx", ".xlsx"):
        raise ToolError("Only text can be written. Use a name that ends in .txt, .md or .csv.")
    save(context.folder, path, content.encode())
    return f"Saved {path} ({len(content):,} characters)."


@tool(repeatable=True)
def list_files(context: Context, page: int = 1) -> str:
    """List the files of this chat."""
    lines = [f"{name} ({size:,} bytes)" for name, size in sizes(context.folder).items()]
    return _page("\n".join(lines), page) or "This chat has no files."


@tool(approval=True)
def delete_file(path: str, context: Context) -> str:
    """Delete a file.

    Args:
        path: Its name in the chat's folder
    """
    remove(context.folder, path)
    return f"Deleted {path}."


def _open(folder: Path, path: str) -> tuple[Path, bytes]:
    """The file, and the first bytes, which tell its kind more surely than its name does."""
    file = resolve(folder, path)
    with explained(path):
        status = file.stat()
        if not S_ISREG(status.st_mode):
            raise ToolError(f"{path!r} is not a file. Call list_files for the names.")
        if status.st_size > MAX_BYTES:
            raise ToolError(f"{path!r} is larger than {MAX_BYTES / 1e6:g} MB.")
        with file.open("rb") as stream:
            return file, stream.read(4)


def _text_page(file: Path, path: str, page: int) -> str:
    from charset_normalizer import from_bytes

    # No threshold, or valid UTF-8 that is mostly signs, such as "12°C", would be dropped for looking like noise.
    with explained(path):
        matches = from_bytes(file.read_bytes(), cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = max(matches, key=lambda match: "utf_8" in match.could_be_from_charset, default=None)
    if match is None or (text := str(match)).count("\0") > len(text) / 20:  # A log or an export may have a stray one.
        raise ToolError(f"{path!r} is not text, CSV, PDF, DOCX or XLSX. If it is meant as text, save it as UTF-8.")
    shown = _page(text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n"), page) or "The file is empty."
    if match.encoding.startswith("utf"):
        return shown
    return f"[The encoding was guessed as {match.encoding}. If letters look wrong, ask for a UTF-8 copy.]\n{shown}"


def _page(text: str, number: int, whole: bool = True) -> str:
    """Pages end between lines where they can. If `whole` is false, the text goes on past the page asked for."""
    starts = [0]
    while len(text) > (end := starts[-1] + PAGE):
        starts.append(text.rfind("\n", end - PAGE // 2, end) + 1 or end)
    if not 1 <= number <= len(starts):
        raise ToolError(f"There is no page {number}. The first is 1" + (f", the last {len(starts)}." if whole else "."))
    if len(starts) == 1:
        return text
    if number == len(starts):
        return f"{text[starts[-1] :]}\n[Page {number} of {number}.]"
    total = f" of {len(starts)}" if whole else ""
    return f"{text[starts[number - 1] : starts[number]]}\n[Page {number}{total}. For more, use page={number + 1}.]"
