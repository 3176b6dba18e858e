"""Turns a file into numbered pages of text, once, and stores them in a SQLite file so that any one is quick to get."""

import io
import re
import sqlite3
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, Literal

from .markup import Unreadable

PAGE = 11_600  # Leaves room for the notes around a page.
MAX_CHARACTERS = 25_000_000
MAX_UNPACKED = 300_000_000
SECONDS = 30.0
_NOTES = 0  # The row of what is said above every page.
_OTHER_PACKAGES = {
    "opendocument": "This is an OpenDocument file, which cannot be read. Save it as DOCX, XLSX or PDF.",
    "presentationml": "This is a PowerPoint file, which cannot be read. Save it as PDF.",
    "sheet.binary": "This is a binary Excel workbook, which cannot be read. Save it as XLSX.",
}


def work(path: str, encoding: str, cache: str) -> str:
    partial = Path(f"{cache}-partial")
    partial.unlink(missing_ok=True)
    notes: list[str] = []
    try:
        with Path(path).open("rb") as file, closing(sqlite3.connect(partial)) as store:
            store.executescript("PRAGMA journal_mode=OFF; CREATE TABLE pages (number INTEGER PRIMARY KEY, text BLOB)")
            pages = paginate(bounded(read(file, encoding, notes), notes, MAX_CHARACTERS))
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


def read(file: BinaryIO, encoding: str, notes: list[str]) -> Iterator[str]:
    """A file's first bytes tell its kind more surely than its name does."""
    start = file.read(1024)
    file.seek(0)
    try:
        if re.match(rb"(\xef\xbb\xbf)?\s*%PDF-", start) or (b"%PDF-" in start and file.name.lower().endswith(".pdf")):
            from .pdf import read_pdf

            yield from read_pdf(file)
        elif is_package(start):
            yield from _package(file, notes)
        else:
            yield from _text(file, encoding or guess_encoding(file, notes))
    except ImportError:
        raise Unreadable("Reading PDF, DOCX and XLSX needs the `documents` extra. Ask the bot's operator.") from None
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        raise Unreadable(f"The file is damaged, or not what its name says ({type(error).__name__}).") from None


def is_package(start: bytes) -> bool:
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("This Office file is in an old format or has a password. Save it as a plain DOCX or XLSX.")
    return start.startswith(b"PK\x03\x04")


def _package(file: BinaryIO, notes: list[str]) -> Iterator[str]:
    if package_kind(file) == "docx":
        from .word import read_word

        return read_word(file, notes)
    from .excel import read_excel

    return read_excel(file, notes)


def package_kind(file: BinaryIO) -> Literal["docx", "xlsx"]:
    """Any other archive is refused."""
    with zipfile.ZipFile(file) as archive:
        # zipfile never unpacks more than the size that an entry declares.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
            raise Unreadable(f"The file unpacks to more than {MAX_UNPACKED / 1e6:g} MB. Send a smaller part.")
        listings = {"[Content_Types].xml", "mimetype"}.intersection(archive.namelist())
        types = " ".join(archive.read(name).decode(errors="replace") for name in listings)
    if re.search(r"(wordprocessingml|ms-word)[.\w]*\.main\+xml", types):
        return "docx"
    if re.search(r"(spreadsheetml|ms-excel)[.\w]*\.main\+xml", types):
        return "xlsx"
    otherwise = "This is an archive or a kind of document that cannot be read. Send text, CSV, PDF, DOCX or XLSX."
    raise Unreadable(next((reason for kind, reason in _OTHER_PACKAGES.items() if kind in types), otherwise))


def guess_encoding(file: BinaryIO, notes: list[str]) -> str:
    from chardet import EncodingEra, detect

    # All that will be shown is looked at, as an export's first accent may come late.
    sample = file.read(MAX_CHARACTERS)
    guess = detect(sample, max_bytes=MAX_CHARACTERS, encoding_era=EncodingEra.MODERN_WEB, compat_names=False)
    if not (encoding := guess["encoding"]):
        raise Unreadable(
            "The file is not text, CSV, PDF, DOCX or XLSX. Pictures, sound and video cannot be read with this tool. "
            "If it is meant as text, give its `encoding`."
        )
    if not encoding.startswith(("ascii", "utf")):
        notes.append(f"The encoding was guessed as {encoding}. If letters look wrong, give another `encoding`.")
    return encoding


def _text(file: BinaryIO, encoding: str) -> Iterator[str]:
    file.seek(0)
    try:
        with io.TextIOWrapper(file, encoding, errors="replace") as text:
            while piece := text.read(PAGE):
                yield piece.replace("\0", "").replace("\ufeff", "")
    except (LookupError, ValueError):
        raise Unreadable("That `encoding` cannot be used. Give one such as utf-8, cp1252, gbk or utf-16-le.") from None
