"""A chart's specification as a PNG. It has a process to itself, as it does not start under a query's memory limit."""

import json
import unicodedata
from importlib.resources import files
from pathlib import Path

import noto_cjk_sans_otc  # type: ignore[import-untyped]
import vl_convert

from .chart import FONT

_IN_NO_FONT = "\u0378"  # Unicode has not assigned it.


def work(specification: str, output: str) -> str:
    vl_convert.register_font_directory(str(files(noto_cjk_sans_otc)))  # Few servers have a Chinese font.
    if missing := _without_font(json.dumps(json.loads(specification), ensure_ascii=False)):
        raise ValueError(
            f"Not drawn: this machine has no font for {' '.join(missing[:10])}, which would show as empty boxes. "
            "Say so, and give the figures as text, or draw with labels in Latin letters."
        )
    Path(output).write_bytes(vl_convert.vegalite_to_png(specification, scale=2, allowed_base_urls=[]))
    return ""


def _without_font(text: str) -> list[str]:
    """The characters that are drawn as the same box as one that no font has."""
    # Marks and joiners are drawn only together with a letter. The bundled font has Latin-1 and common Chinese.
    unsure = {c for c in text if c > "ÿ" and not "一" <= c <= "龥" and unicodedata.category(c)[0] not in "MCZ"}
    box = _drawn(_IN_NO_FONT) if unsure else b""
    return [character for character in sorted(unsure) if _drawn(character) == box]


def _drawn(character: str) -> bytes:
    text = f'<text y="20" font-size="20" font-family="{FONT}">{character}</text>'
    return vl_convert.svg_to_png(f'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30">{text}</svg>')
