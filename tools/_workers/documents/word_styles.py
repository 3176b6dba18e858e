"""What Word works out from a document's styles as it draws: how a run of text looks, and a paragraph's number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_CHINESE = ["", *"一二三四五六七八九"]


def find(element: Any, path: str) -> Any:
    """Ignores namespaces, which differ in Strict documents."""
    return None if element is None else element.find("{*}" + path.replace("/", "/{*}"))


def attribute(element: Any, name: str, default: str = "") -> str:
    items = () if element is None else element.items()
    return next((text for key, text in items if key.rpartition("}")[2] == name), default)


def value(element: Any, path: str, default: str = "") -> str:
    return attribute(find(element, path), "val", default)


def is_on(switch: Any) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def _by_id(roots: list[Any], tag: str, key: str) -> dict[str, Any]:
    return {attribute(element, key): element for root in roots for element in root.iterfind(f"{{*}}{tag}")}


class Styles:
    def __init__(self, roots: list[Any]) -> None:
        self._styles = _by_id(roots, "style", "styleId")

    def lineage(self, name: str) -> Iterator[Any]:
        """A style, then those that it is based on."""
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")

    def look(self, run: Any) -> str | None:
        if not str(run.tag).endswith("}r") or find(run, "t") is None:  # The mark of a footnote is raised too.
            return None
        paragraph = next(run.iterancestors("{*}p"), None)
        sources = [run, *self.lineage(value(run, "rPr/rStyle")), *self.lineage(value(paragraph, "pPr/pStyle"))]
        settings = {
            str(setting.tag).rpartition("}")[2]: setting
            for source in reversed(sources)
            for setting in source.iterfind("{*}rPr/*")
        }
        if is_on(settings.get("vanish")):
            return "hidden"
        if is_on(settings.get("strike")) or is_on(settings.get("dstrike")):
            return "struck"
        return attribute(settings.get("vertAlign"), "val") or None


class Numbering:
    """A file does not hold "2.1" or "(b)", by which a contract refers to its clauses. They have to be counted."""

    def __init__(self, roots: list[Any], styles: Styles) -> None:
        self._styles = styles
        self._lists = _by_id(roots, "num", "numId")
        self._patterns = _by_id(roots, "abstractNum", "abstractNumId")
        self._counts: defaultdict[Any, dict[int, int]] = defaultdict(dict)  # Lists of one pattern count on together.
        self._begun: set[tuple[str, int]] = set()

    def label(self, paragraph: Any) -> str:
        sources = [paragraph, *self._styles.lineage(value(paragraph, "pPr/pStyle"))]
        name, indent = (
            next(filter(None, (value(source, f"pPr/numPr/{key}") for source in sources)), "0")
            for key in ("numId", "ilvl")
        )
        if name == "0":
            return ""
        depth, pattern = int(indent), self._pattern(name)
        overrides = _by_id([self._lists[name]], "lvlOverride", "ilvl") if name in self._lists else {}
        levels = _by_id([root for root in (pattern, *overrides.values()) if root is not None], "lvl", "ilvl")
        if (level := levels.get(indent)) is None:
            return "- "
        counts = self._counts[pattern]
        counts[depth] = counts[depth] + 1 if depth in counts else int(value(level, "start", "0"))
        if (name, depth) not in self._begun and (start := value(overrides.get(indent), "startOverride")):
            counts[depth] = int(start)
        self._begun.add((name, depth))
        for deeper in range(depth + 1, 9):
            counts.pop(deeper, None)
        for above in range(depth):
            counts.setdefault(above, int(value(levels.get(str(above)), "start", "1")))

        def numeral(place: re.Match[str]) -> str:
            index = int(place[1]) - 1
            style = "decimal" if is_on(find(level, "isLgl")) else value(levels.get(str(index)), "numFmt")
            return _numeral(counts.get(index, 1), style)

        label = "-" if value(level, "numFmt") == "bullet" else re.sub(r"%(\d)", numeral, value(level, "lvlText"))
        return f"{'  ' * depth}{label} " if label else ""

    def _pattern(self, name: str) -> Any:
        pattern = self._patterns.get(value(self._lists.get(name), "abstractNumId"))
        for style in self._styles.lineage(value(pattern, "numStyleLink")):  # It only points to a list style's.
            return self._patterns.get(value(self._lists.get(value(style, "pPr/numPr/numId")), "abstractNumId"))
        return pattern


def _numeral(number: int, style: str) -> str:
    text = ""
    if style.endswith("Letter") and number > 0:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman"):
        for letters, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    elif "Counting" in style and 0 < number < 100:
        tens, units = divmod(number, 10)
        text = (_CHINESE[tens] if tens > 1 else "") + ("十" if tens else "") + _CHINESE[units]
    elif style != "none":
        text = str(number).zfill(2 if style == "decimalZero" else 1)
    return text.upper() if style.startswith("upper") else text
