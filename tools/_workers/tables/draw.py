"""A chart's specification as a PNG. It has a process to itself, as it does not start under a query's memory limit."""

from importlib.resources import files
from pathlib import Path

import noto_cjk_sans_otc  # type: ignore[import-untyped]
import vl_convert


def work(specification: str, output: str) -> str:
    vl_convert.register_font_directory(str(files(noto_cjk_sans_otc)))  # Few servers have a Chinese font.
    Path(output).write_bytes(vl_convert.vegalite_to_png(specification, scale=2, allowed_base_urls=[]))
    return ""
