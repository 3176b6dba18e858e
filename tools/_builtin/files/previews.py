"""What an approver is shown before a file is written or deleted."""

import difflib
import hashlib
from itertools import islice

from tools import Context
from tools._builtin.files.folder import explained, resolve

_MOST_LINES_COMPARED = 2000
"""Comparing takes time that can grow with the square of this."""
_MOST_BYTES_COMPARED = 200_000
_LINES_SHOWN = 15
_BYTES_SHOWN = 1000


def changes(path: str, content: str, context: Context) -> str:
    old = _read(path, context)
    if old is None:
        return "A new file. Nothing is replaced."
    if old == content.encode():
        return "The file has this text already."
    before = old.decode(errors="replace").split("\n")
    after = content.split("\n")
    is_long = max(len(before), len(after)) > _MOST_LINES_COMPARED or len(old) > _MOST_BYTES_COMPARED
    if is_long or b"\0" in old:
        return f"Replaces {_describe(old)}"
    return "\n".join(islice(difflib.unified_diff(before, after, n=2, lineterm=""), 2, None))


def loss(path: str, context: Context) -> str:
    if (old := _read(path, context)) is None:
        return "There is no such file."
    return f"Deletes {_describe(old)}"


def _read(path: str, context: Context) -> bytes | None:
    file = resolve(context.folder, path)
    with explained(path):
        return file.read_bytes() if file.is_file() else None


def _describe(content: bytes) -> str:
    """A file's size and first lines, with a digest, so that the text changes if any of the file does."""
    summary = f"{len(content):,} bytes (SHA-256 {hashlib.sha256(content).hexdigest()[:16]})"
    start = content[:_BYTES_SHOWN]
    if b"\0" in start or not start:
        return f"{summary}."
    return "\n".join([f"{summary}, which start:", *start.decode(errors="replace").splitlines()[:_LINES_SHOWN]])
