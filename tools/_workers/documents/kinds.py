"""What kind of file this is. Its first bytes tell that more surely than its name does."""

import re
import zipfile
from enum import Enum, auto
from pathlib import Path

from .markup import Unreadable

MAX_UNPACKED = 300_000_000
HAS_PASSWORD = "The file has a password. Send a copy without one."
_MANIFEST = "META-INF/manifest.xml"
_ENCODING_SAMPLE = 50_000_000  # An export's first accent may come late.
_TERMINAL_CODE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B|[78=>])|[\x07\x0e\x0f]"
TERMINAL_CODE = re.compile(_TERMINAL_CODE)
"""The colours, cursor moves, links and bells in a log."""


class Kind(Enum):
    TEXT = auto()
    PDF = auto()
    DOCX = auto()
    XLSX = auto()
    XLSB = auto()
    XLS = auto()
    ODS = auto()


_PACKAGES = {
    r"(wordprocessingml|ms-word)[.\w]*\.main\+xml": Kind.DOCX,
    r"(spreadsheetml|ms-excel)[.\w]*\.main\+xml": Kind.XLSX,
    r"sheet\.binary\.macroEnabled\.main": Kind.XLSB,
    r"opendocument\.spreadsheet": Kind.ODS,
}
_OTHER_PACKAGES = {
    "opendocument": "This kind of OpenDocument file cannot be read. Save it as DOCX or PDF.",
    "presentationml": "This is a PowerPoint file, which cannot be read. Save it as PDF.",
}


def kind_of(path: Path) -> Kind:
    """Raises Unreadable for an archive or an Office file of any other kind."""
    with path.open("rb") as file:
        start = file.read(1024)
    if re.match(rb"(\xef\xbb\xbf)?\s*%PDF-", start) or (b"%PDF-" in start and path.suffix.lower() == ".pdf"):
        return Kind.PDF
    if start.startswith(b"PK\x03\x04"):
        return _package_kind(path)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return _old_office_kind(path)
    return Kind.TEXT


def _package_kind(path: Path) -> Kind:
    with zipfile.ZipFile(path) as archive:
        # zipfile never unpacks more than the size that an entry declares.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
            raise Unreadable(f"The file unpacks to more than {MAX_UNPACKED / 1e6:g} MB. Send a smaller part.")
        listings = {"[Content_Types].xml", "mimetype"}.intersection(archive.namelist())
        if _MANIFEST in archive.namelist() and b"encryption-data" in archive.read(_MANIFEST):
            raise Unreadable(HAS_PASSWORD)
        types = " ".join(archive.read(name).decode(errors="replace") for name in listings)
    for pattern, kind in _PACKAGES.items():
        if re.search(pattern, types):
            return kind
    otherwise = "This is an archive or a kind of document that cannot be read. Send text, PDF, DOCX or a workbook."
    raise Unreadable(next((reason for kind, reason in _OTHER_PACKAGES.items() if kind in types), otherwise))


def _old_office_kind(path: Path) -> Kind:
    """Such a file is a folder of named streams. So is a newer one that has a password."""
    content = path.read_bytes().lower()

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in content

    if has_stream("encryptedpackage"):
        raise Unreadable(HAS_PASSWORD)
    if has_stream("book") and not has_stream("worddocument") and not has_stream("powerpoint document"):
        return Kind.XLS
    raise Unreadable("This Office file is in an old format that cannot be read. Save it as DOCX, XLSX or PDF.")


def guess_encoding(path: Path, notes: list[str]) -> str:
    from chardet import EncodingEra, detect

    with path.open("rb") as file:
        sample = file.read(_ENCODING_SAMPLE)
    if b"\x1b[" in sample or b"\x1b]" in sample:  # In other files, some of these bytes may be part of the encoding.
        sample = re.sub(_TERMINAL_CODE.encode(), b"", sample).replace(b"\b", b"")
    guess = detect(sample, max_bytes=_ENCODING_SAMPLE, encoding_era=EncodingEra.MODERN_WEB, compat_names=False)
    if not (encoding := guess["encoding"]):
        raise Unreadable(
            "The file is not text, PDF, DOCX or a workbook. Pictures, sound and video cannot be read with this tool. "
            "If it is meant as text, give its `encoding`."
        )
    if not encoding.startswith(("ascii", "utf")):
        notes.append(f"The encoding was guessed as {encoding}. If letters look wrong, give another `encoding`.")
    return encoding
