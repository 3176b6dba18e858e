"""The text of a Word document.

python-docx opens the package. Its own `text` leaves out insertions, fields, text boxes, equations and list numbers.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

from docx.oxml import parse_xml
from docx.package import Package

from .markup import MERGED_WITH_ABOVE, csv_row, marked, note, spanning
from .word_styles import Numbering, Styles, attribute, find, is_on, value

_FIXED = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FIXED |= dict.fromkeys(["pPr", "rPr", "sdtPr", "tblPr", "Fallback"], "")  # Layout, or a second copy.
_LEFT_OUT = {"blip": "picture", "imagedata": "picture", "chart": "chart", "relIds": "diagram", "contentPart": "ink"}
_LEFT_OUT |= {"OLEObject": "embedded file", "altChunk": "embedded document", "subDoc": "linked document"}
_AROUND = {"txbxContent": " [text box: {}] ", "rt": "({})", "oMath": "[equation: {}]", "num": "({})/", "den": "({})"}
_AROUND |= {"sup": "^({})", "sub": "_({})", "lim": "_({})", "rad": "√({})", "deg": "[degree {}] ", "fName": "{} "}
_SYMBOLS = {
    "Wingdings": {"6F": "☐", "A8": "☐", "78": "☒", "FD": "☒", "FE": "☑", "FB": "✗", "FC": "✓"},
    "Wingdings 2": {"A3": "☐", "53": "☒", "54": "☒", "52": "☑", "4F": "✗", "50": "✓"},
}


def read_word(file: BinaryIO, notes: list[str]) -> Iterator[str]:
    [main] = _related(Package.open(file), "officeDocument")
    if next(_xml(main).iter("{*}ins", "{*}del", "{*}moveFrom", "{*}moveTo"), None) is not None:
        notes.append("The document has tracked changes. It is shown with all accepted, so deleted text is left out.")
    return _Document(main).read()


class _Document:
    def __init__(self, main: Any) -> None:
        self.main = main
        self.styles = Styles([_xml(part) for part in _related(main, "styles")])
        self.numbering = Numbering([_xml(part) for part in _related(main, "numbering")], self.styles)
        self.fields: list[str] = []  # The instructions of the fields that have begun and not ended.
        self.counts: Counter[str] = Counter()
        self.asides = {
            (kind, attribute(aside, "id")): (aside, part)
            for kind in ("footnote", "endnote", "comment")
            for part in _related(main, f"{kind}s")
            for aside in _xml(part).iterfind(f"{{*}}{kind}")
            if attribute(aside, "type") in ("", "normal")
        }

    def read(self) -> Iterator[str]:
        for block in find(_xml(self.main), "body"):
            yield self.text(block, self.main)
        for kind in ("header", "footer"):
            texts = (self.text(_xml(part), part).strip() for part in _related(self.main, kind))
            yield from (f"[{kind}: {text}]\n" for text in dict.fromkeys(texts) if text)
        for key in list(self.asides):  # Those that nothing points to.
            yield f"{self.aside(*key).strip()}\n"

    def text(self, element: Any, part: Any) -> str:
        match tag := str(element.tag).rpartition("}")[2]:
            case "t":
                return element.text or ""
            case _ if tag in _FIXED:
                return _FIXED[tag]
            case _ if tag in _LEFT_OUT:
                return f"[{_LEFT_OUT[tag]} left out]"
            case "p":
                if find(element, "pPr/rPr/del") is not None or find(element, "pPr/rPr/moveFrom") is not None:
                    return self.inside(element, part)  # It runs on into the next paragraph.
                return f"{self.numbering.label(element)}{self.inside(element, part)}\n"
            case "tr":
                return "" if find(element, "trPr/del") is not None else csv_row(self.cells(element, part))
            case "del" | "moveFrom":
                self.inside(element, part)  # Uses up the notes that were deleted with it.
                return ""
            case "footnoteReference" | "endnoteReference" | "commentReference":
                return self.aside(tag.removesuffix("Reference"), attribute(element, "id"))
            case "hyperlink":
                text, link = self.inside(element, part), part.rels.get(attribute(element, "id"))
                return text + note("link", link.target_ref) if link and link.target_ref != text else text
            case "fldChar" | "instrText":
                return self.field(element)
            case "fldSimple":
                return self.inside(element, part) + _link(attribute(element, "instr"))
            case "sdt" if is_on(find(element, "sdtPr/showingPlcHdr")):
                text = self.inside(element, part)
                return note("not filled in", text) + "\n" * text.endswith("\n")
            case "sym":
                font, code = attribute(element, "font"), attribute(element, "char").upper()
                return _SYMBOLS.get(font, {}).get(code[-2:], f"[symbol {code} of the font {font}]")
            case "docPr":
                return note("description", attribute(element, "descr"))
            case "textpath":
                return note("watermark", attribute(element, "string"))
            case "d" | "mr" | "eqArr":  # Brackets, a row of a matrix, and a stack of equations.
                terms = ", ".join(self.inside(term, part) for term in element.iterfind("{*}e"))
                return value(element, "dPr/begChr", "(") + terms + value(element, "dPr/endChr", ")")
            case "nary":
                return value(element, "naryPr/chr", "∫") + self.inside(element, part)
            case "acc" | "bar":
                return self.inside(element, part) + value(element, "accPr/chr", "\u0302" if tag == "acc" else "\u0305")
            case "e" if str(element.getparent().tag).endswith(("}sSup", "}sSub", "}sSubSup", "}nary")):
                text = self.inside(element, part)
                return text if len(text) == 1 or find(element, "d") is not None else f"({text})"
        text = self.inside(element, part)
        return _AROUND[tag].format(text.strip()) if tag in _AROUND and text.strip() else text

    def inside(self, element: Any, part: Any) -> str:
        return marked((self.text(child, part), self.styles.look(child)) for child in element)

    def cells(self, row: Any, part: Any) -> Iterator[str]:
        yield from [""] * int(value(row, "trPr/gridBefore", "0"))
        for cell in row.iter("{*}tc"):
            if next(cell.iterancestors("{*}tr")) is row:
                columns = int(value(cell, "tcPr/gridSpan", "1"))
                continues = find(cell, "tcPr/vMerge") is not None and value(cell, "tcPr/vMerge") != "restart"
                yield MERGED_WITH_ABOVE if continues else self.inside(cell, part).strip() + spanning(columns)
                yield from [""] * (columns - 1)

    def aside(self, kind: str, number: str) -> str:
        """A note or a comment is shown where it belongs, as the end of the document may be many pages away."""
        if (kind, number) not in self.asides:
            return ""
        element, part = self.asides.pop((kind, number))
        self.counts[kind] += 1
        name = kind if kind == "comment" else f"{kind} {self.counts[kind]}"
        return note(name, self.inside(element, part), attribute(element, "author"))

    def field(self, element: Any) -> str:
        """A field is a beginning, its instruction, what it shows, and an end. A form's controls show nothing."""
        step = attribute(element, "fldCharType")
        if step == "begin":
            self.fields.append("")
        elif step == "end" and self.fields:
            return _link(self.fields.pop())
        elif not step and self.fields:
            self.fields[-1] += element.text or ""
        if (box := find(element, "ffData/checkBox")) is not None:
            states = chain(box.iterfind("{*}checked"), box.iterfind("{*}default"))
            return "☒" if is_on(next(states, None)) else "☐"
        if entries := element.findall("{*}ffData/{*}ddList/{*}listEntry"):
            chosen = value(element, "ffData/ddList/result") or value(element, "ffData/ddList/default", "0")
            return attribute(entries[int(chosen)], "val")
        return ""


def _link(instruction: str) -> str:
    found = re.match(r'\s*HYPERLINK\s+"?([^"\s\\][^"\s]*)', instruction)
    return note("link", found[1]) if found else ""


def _related(source: Any, kind: str) -> list[Any]:
    """Goes by the last word of the relationship's type, which is the same in Strict documents."""
    return [link.target_part for link in source.rels.values() if link.reltype.endswith(f"/{kind}")]


def _xml(part: Any) -> Any:
    return part.element if hasattr(part, "element") else parse_xml(part.blob)
