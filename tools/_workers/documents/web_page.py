"""The text of a download: the main text of HTML, and anything else as a file would be read."""

import codecs
import re
from pathlib import Path

from .markup import Unreadable
from .pages import bounded, read

MAX_CHARACTERS = 2_000_000
MAX_HTML_BYTES = 5_000_000
_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-|PK\x03\x04|\xd0\xcf\x11\xe0")
_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", re.IGNORECASE)


def work(path: str, content_type: str, charset: str) -> str:
    with Path(path).open("rb") as file:
        start = file.read(1024)
    is_html = not _DOCUMENT.match(start) and ("html" in content_type or bool(_HTML.match(start)))
    if is_html and Path(path).stat().st_size > MAX_HTML_BYTES:
        raise Unreadable(f"The page is more than {MAX_HTML_BYTES / 1e6:g} MB of HTML.")
    if b"\0" in start and not (charset or is_html or _DOCUMENT.match(start) or content_type.startswith("text/")):
        raise Unreadable("This is not a web page, text, PDF, DOCX or a workbook.")
    pieces = read(Path(path), _known(charset), notes=[])
    notes: list[str] = []
    text = "".join(bounded(iter([_main_text("".join(pieces))]) if is_html else pieces, notes, MAX_CHARACTERS))
    text = "".join(f"[{note}]\n" for note in notes) + text
    return text.strip() or "The page has no text. It may need JavaScript, which is not run."


def _known(charset: str) -> str:
    try:
        return codecs.lookup(charset).name
    except LookupError:
        return ""


def _main_text(html: str) -> str:
    """Links stay as the page wrote them. Made absolute, they would repeat the address that the model gave."""
    from trafilatura import extract, load_html

    # It takes a page that leaves out the optional <html> tag for something else.
    if (tree := load_html(html if "<html" in html.lower() else f"<html>{html}")) is None:
        return ""
    title = " ".join((tree.findtext("head/title") or "").split())
    text = extract(tree, output_format="markdown", include_links=True, favor_recall=True)
    return f"{title}\n\n{text}" if text else ""
