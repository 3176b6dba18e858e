"""The text of a PDF, with its form values and annotations."""

import ctypes
import math
from bisect import bisect
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mode
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from .markup import Unreadable, note
from .pdf_layout import Letter, laid_out

_THICKEST_STROKE = 3  # Points. A thicker shape is not a line through text.
Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""


def read_pdf(path: Path) -> Iterator[str]:
    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("The PDF has a password. Send a copy without one.") from None
        raise
    if document.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        yield "[This is an XFA form, whose values may be left out. A copy printed to PDF would show them.]\n"
    document.init_forms()
    for index in range(document.count_attachments()):
        yield f"[Attached file left out: {document.get_attachment(index).get_name()}]\n"
    for number, page in enumerate(document, 1):
        yield f"[PDF page {number}]\n{_page(page, document.formenv)}\n"
        page.close()


def _page(page: Any, form: Any) -> str:
    text = page.get_textpage()
    indices = range(text.count_chars())
    turns = mode(round(raw.FPDFText_GetCharAngle(text, index) / (math.pi / 2)) % 4 for index in indices[::7] or [0])
    letters = [
        Letter(chr(raw.FPDFText_GetUnicode(text, index)), *_upright(text.get_charbox(index, loose=True), turns))
        for index in indices
    ]
    _find_scripts(letters)
    shapes = page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)
    _find_struck(letters, [_upright(shape.get_bounds(), turns) for shape in shapes])
    words = laid_out(letters)
    lines = [words or "[No text here. It may be a scan, which cannot be read.]"]
    if words and (pictures := len(list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])))):
        lines.append(f"[Pictures left out, with any text in them: {pictures}]")
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            lines.append(_annotation(annotation, text, form).strip())
            raw.FPDFPage_CloseAnnot(annotation)
    return "\n".join(filter(None, lines))


def _upright(box: Box, turns: int) -> Box:
    """On a page whose text is turned clockwise by so many quarters, where a box is for the reader."""
    for _ in range(turns):
        left, bottom, right, top = box
        box = -top, left, -bottom, right
    return box


def _find_scripts(letters: list[Letter]) -> None:
    """A PDF has no superscripts, only smaller letters that are set off the line, straight after a larger one."""
    base = last = None
    for letter in letters:
        if letter.text.isspace():
            continue
        if base and last and letter.height < 0.85 * base.height and abs(letter.left - last.right) < base.height / 5:
            if base.bottom + base.height / 5 < letter.bottom < base.top:
                letter.look = "superscript"
            elif letter.bottom < base.bottom < letter.top:
                letter.look = "subscript"
        base, last = base if letter.look else letter, letter


def _find_struck(letters: list[Letter], shapes: list[Box]) -> None:
    """Nor has it struck-out text, only a line through letters. Unlike a chart's grid, that ends where they do."""
    upwards = sorted(letters, key=lambda letter: letter.middle)
    middles = [letter.middle for letter in upwards]
    for left, bottom, right, top in shapes:
        if top - bottom > _THICKEST_STROKE:
            continue
        level = (top + bottom) / 2
        crossed = [
            letter
            for letter in upwards[bisect(middles, level - 5) : bisect(middles, level + 5)]
            if left < (letter.left + letter.right) / 2 < right and abs(letter.middle - level) <= letter.height / 5
        ]
        if sum(letter.right - letter.left for letter in crossed) > 0.7 * (right - left):
            for letter in crossed:
                letter.look = "struck"


def _annotation(annotation: Any, text: Any, form: Any) -> str:
    kind, contents, author = (
        _string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"Subtype", b"Contents", b"T")
    )
    if kind == "Popup" or raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return ""
    if kind == "Widget":
        return _field(annotation, form)
    if kind == "Link":
        action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
        raw.FPDFAction_GetURIPath(text.page.pdf, action, address := ctypes.create_string_buffer(2000), len(address))
        return note(f'link on "{_covered(annotation, text)}"', address.value.decode(errors="replace"))
    if kind in ("StrikeOut", "Highlight", "Underline", "Squiggly", "Redact"):
        marking = "struck out" if kind == "StrikeOut" else kind.lower()
        return note(marking, _covered(annotation, text), author) + note("comment", contents)
    return note("comment", contents, author) or f"[{kind} annotation left out]"


def _field(widget: Any, form: Any) -> str:
    if not form:  # Merging PDFs often loses the list of fields, and keeps the values.
        name, value = (_string(raw.FPDFAnnot_GetStringValue, widget, key) for key in (b"T", b"V"))
        return note(f"form field {name}", value or "no value could be read")
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    match raw.FPDFAnnot_GetFormFieldType(form, widget):
        case raw.FPDF_FORMFIELD_CHECKBOX | raw.FPDF_FORMFIELD_RADIOBUTTON:
            box = "☒" if raw.FPDFAnnot_IsChecked(form, widget) else "☐"
            value = f"{box} {_string(raw.FPDFAnnot_GetFormFieldExportValue, form, widget)}"
        case raw.FPDF_FORMFIELD_COMBOBOX | raw.FPDF_FORMFIELD_LISTBOX:
            options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
            chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index)]
            value = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index) for index in chosen) or value
        case raw.FPDF_FORMFIELD_SIGNATURE:
            value = "has a signature, which was not checked" if raw.FPDFAnnot_HasKey(widget, b"V") else ""
        case raw.FPDF_FORMFIELD_PUSHBUTTON:
            return ""
    return note(f"form field {name}", value.strip() or "not filled in")


def _covered(annotation: Any, text: Any) -> str:
    """The words under an annotation. Over several lines, it has a box for each."""
    boxes = []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, corners := raw.FS_QUADPOINTSF())
        across, up = (corners.x1, corners.x2, corners.x3), (corners.y1, corners.y2, corners.y3)
        boxes.append((min(across), min(up), max(across), max(up)))
    raw.FPDFAnnot_GetRect(annotation, whole := raw.FS_RECTF())
    boxes = boxes or [(whole.left, whole.bottom, whole.right, whole.top)]
    return " ".join(word for box in boxes for word in text.get_text_bounded(*box).split())


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium first says how many bytes it needs, then fills them with UTF-16."""
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0").replace("\r\n", "\n").replace("\r", "\n")
