"""Turns a file into numbered pages of text, once, and stores them in a SQLite file so that any one is quick to get."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import assert_never

from .kinds import TERMINAL_CODE, Kind, guess_encoding, kind_of
from .markup import Unreadable, damaged

PAGE = 11_600  # Leaves room for the notes around a page.
MAX_CHARACTERS = 25_000_000
SECONDS = 30.0
_NOTES = 0  # The row of what is said above every page.


def work(path: str, encoding: str, cache: str) -> str:
    partial = Path(f"{cache}-partial")
    partial.unlink(missing_ok=True)
    notes: list[str] = []
    try:
        Path(path).stat()
        with closing(sqlite3.connect(partial)) as store:
            store.executescript("PRAGMA journal_mode=OFF; CREATE TABLE pages (number INTEGER PRIMARY KEY, text BLOB)")
            pages = paginate(bounded(read(Path(path), encoding, notes), notes, MAX_CHARACTERS))
            # A font or a codec can give half a surrogate pair, which could not be stored or sent.
            store.executemany(
                "INSERT INTO pages (text) VALUES (?)", ([page.encode(errors="replace")] for page in pages)
            )
            store.execute("INSERT INTO pages VALUES (?, ?)", [_NOTES, "".join(f"[{n}]\n" for n in notes).encode()])
            store.commit()
        partial.replace(cache)  # Fails if the file or its folder was deleted meanwhile, as that takes `partial` too.
    except (OSError, sqlite3.Error):
        raise Unreadable("The file changed while it was being read, or the disk is full. Try again.") from None
    finally:
        partial.unlink(missing_ok=True)
    return ""


def stored_page(cache: Path, number: int) -> tuple[str, int]:
    """A page, if there is one of that number, and how many there are."""
    with closing(sqlite3.connect(f"{cache.as_uri()}?mode=ro&immutable=1", uri=True)) as store:
        (count,) = store.execute("SELECT max(number) FROM pages").fetchone()
        rows = store.execute("SELECT text FROM pages WHERE number IN (?, ?)", [_NOTES, max(0, min(number, count))])
        return "".join(text.decode() for (text,) in rows), count


def paginate(pieces: Iterable[str]) -> Iterator[str]:
    """At least one page. Pages end between lines where they can."""
    text = ""
    for piece in pieces:
        text += piece
        start = 0
        while len(text) > (end := start + PAGE):
            end = text.rfind("\n", end - PAGE // 2, end) + 1 or end
            yield text[start:end]
            start = end
        text = text[start:]
    yield text


def bounded(pieces: Iterator[str], notes: list[str], room: int) -> Iterator[str]:
    deadline = time.monotonic() + SECONDS
    for piece in pieces:
        yield piece[:room]
        room -= len(piece)
        if room < 0 or time.monotonic() > deadline:
            notes.append("The file is too long to read whole, so its end is left out. Ask for the rest separately.")
            return


def read(path: Path, encoding: str, notes: list[str]) -> Iterator[str]:
    try:
        yield from _reader(path, encoding, notes)
    except ImportError:
        raise Unreadable("Reading this file needs the `documents` extra. Ask the bot's operator.") from None
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        raise Unreadable(damaged(error)) from None


def _reader(path: Path, encoding: str, notes: list[str]) -> Iterator[str]:
    """Each kind's library is imported only for a file of that kind."""
    match kind := kind_of(path):
        case Kind.TEXT:
            yield from _text(path, encoding or guess_encoding(path, notes))
        case Kind.PDF:
            from .pdf import read_pdf

            yield from read_pdf(path)
        case Kind.DOCX:
            from .word import read_word

            with path.open("rb") as file:
                yield from read_word(file, notes)
        case Kind.XLSX:
            from .excel import read_excel

            yield from read_excel(path, notes)
        case Kind.XLS | Kind.XLSB | Kind.ODS:
            from .workbooks import read_workbook

            yield from read_workbook(path, kind, notes)
        case _:
            assert_never(kind)


def _text(path: Path, encoding: str) -> Iterator[str]:
    try:
        with path.open(encoding=encoding, errors="replace") as text:
            while piece := text.read(PAGE) + text.readline(PAGE):  # To a line's end, so that no code is cut in two.
                yield TERMINAL_CODE.sub("", piece).replace("\0", "").replace("\ufeff", "")
    except (LookupError, ValueError):
        raise Unreadable("That `encoding` cannot be used. Give one such as utf-8, cp1252, gbk or utf-16-le.") from None
