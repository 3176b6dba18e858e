"""A result as a Vega-Lite specification. No name or value from outside becomes a field, an expression or an address."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import Any

from ..sql.rows import as_csv

MAX_BARS = 60
MAX_POINTS = 5000
MAX_SERIES = 10
_ROWS_SHOWN = 20
FONT = "Noto Sans CJK SC"
_LINE = 40
_MOST_LINES = 3
_WHOLE_LABELS = {"labelFontSize": 13, "labelLimit": 0, "labelExpr": "split(datum.label, '\\n')"}
_STYLE = {
    "font": FONT,
    "padding": 16,
    "aria": False,  # Its descriptions are expressions, with the titles inside them.
    "title": {"fontSize": 18, "fontWeight": "normal", "offset": 12},
    "axis": {
        "labelFontSize": 13,
        "titleFontSize": 14,
        "titleFontWeight": "normal",
        "titleLimit": 400,
        "maxExtent": 600,
    },
    "legend": {"titleFontSize": 14, "titleFontWeight": "normal", "rowPadding": 8},
}
Json = dict[str, Any]


def specify(
    columns: list[str], rows: Iterator[Sequence[Any]], output: Path, kind: str, x: str, y: str, series: str, title: str
) -> str:
    """Writes the specification, and returns what the model should know of a picture that it will not see."""
    names = {"x": x, "y": y} | ({"series": series} if series else {})
    places = {field: _place(name, columns) for field, name in names.items()}
    most = MAX_BARS if kind == "bar" else MAX_POINTS
    if len(found := list(islice(rows, most + 1))) > most:
        raise ValueError(f"A {kind} chart takes {most} rows. Use GROUP BY or LIMIT.")
    points = [{field: row[place] for field, place in places.items()} for row in found]
    if not all(point["y"] is None or _is_number(point["y"]) for point in points):
        raise ValueError(f"y must be a column of numbers, and {y} is not.")
    points = [point for point in points if _is_drawable(point["y"]) and (kind == "bar" or _is_drawable(point["x"]))]
    if not points:
        raise ValueError("The result has nothing to draw.")
    if kind != "scatter" and len({(str(point["x"]), str(point.get("series"))) for point in points}) < len(points):
        raise ValueError(f"Several rows have the same {x}. Use GROUP BY, or name a column as series.")
    if len({str(point.get("series")) for point in points}) > MAX_SERIES:
        raise ValueError(f"A chart takes {MAX_SERIES} series. Select fewer.")
    for field in ("x", "series"):
        values = {point.get(field) for point in points if not isinstance(point.get(field), list | dict)}
        if len(set(map(_wrapped, values))) < len(values):
            raise ValueError(f"Some values of {names[field]} would look alike as labels. Select shorter, clearer ones.")
    titles = {field: _label(columns[place]) for field, place in places.items()}
    output.write_text(
        json.dumps(_specification(kind, points, titles) | {"title": textwrap.wrap(_label(title), _LINE * 2) or ""}),
        "utf-8",
    )
    left_out = f" Left out for lack of a value: {len(found) - len(points)}." if len(points) < len(found) else ""
    return f"{as_csv(columns, found[:_ROWS_SHOWN])}\n[Rows drawn: {len(points)}.{left_out}]"


def _specification(kind: str, points: list[Json], titles: dict[str, str]) -> Json:
    x, xs = _x_axis(kind, [point["x"] for point in points])
    x |= {"field": "x", "title": titles["x"]}
    y = {"field": "y", "title": titles["y"], "type": "quantitative", "scale": {"zero": kind != "scatter"}}
    values = [
        {"x": value, "y": float(point["y"]), "series": _wrapped(point.get("series"))}
        for value, point in zip(xs, points, strict=True)
    ]
    # Bars lie on their side when their labels would not fit under them. A Chinese character is two letters wide.
    widest = max(len(str(label).encode("gb18030")) for label in xs)
    crowded = x["type"] == "nominal" and len(set(xs)) * (widest + 1) > 85
    sideways = crowded and kind == "bar"
    if crowded and not sideways and widest > 12:
        x["axis"]["labelAngle"] = -90
    encoding = {"x": y, "y": x} if sideways else {"x": x, "y": y}
    if "series" in titles:
        encoding["color"] = {"field": "series", "title": titles["series"], "type": "nominal", "sort": None}
        encoding["color"]["legend"] = _WHOLE_LABELS
        if kind == "bar":
            encoding["yOffset" if sideways else "xOffset"] = {"field": "series", "sort": None}
    marks = {
        "bar": {"type": "bar"},
        "line": {"type": "line", "point": len(points) <= 100},
        "scatter": {"type": "circle", "size": 60 if len(points) <= 500 else 15},
    }
    size = {"width": 640, "height": 380}
    if sideways:
        lines = max(label.count("\n") + 1 for label in xs)
        size["height"] = max(200, 20 * len(points), (15 * lines + 5) * len(set(xs)))
        # Vega sets the first line at the bar's middle, and the others below it.
        x["axis"]["labelOffset"] = {"expr": "-7.5 * (length(split(datum.label, '\\n')) - 1)"}
    return {"data": {"values": values}, "mark": marks[kind], "encoding": encoding, "config": _STYLE} | size


def _x_axis(kind: str, values: list[Any]) -> tuple[Json, list[Any]]:
    if kind != "bar" and all(map(_is_number, values)):
        whole = all(value == int(value) for value in values)
        axis = {"format": "d", "tickMinStep": 1} if whole else {}  # A year has no comma, and no half.
        return {"type": "quantitative", "scale": {"zero": False}, "axis": axis}, list(map(float, values))
    if kind != "bar" and all(isinstance(value, date) for value in values):
        moments = [datetime.fromisoformat(value.isoformat()).replace(tzinfo=UTC) for value in values]
        timed = any(moment.time() != time() for moment in moments) and (max(moments) - min(moments)).days < 7
        axis = {"format": "%m-%d %H:%M" if timed else "%Y-%m-%d", "tickCount": 6}
        if not timed and len(set(moments)) <= 6:
            axis["values"] = sorted({moment.timestamp() * 1000 for moment in moments})
        return {"type": "temporal", "scale": {"type": "utc"}, "axis": axis}, [m.timestamp() * 1000 for m in moments]
    labels = {"labelAngle": 0, "labelOverlap": kind != "bar", "labelSeparation": 8} | _WHOLE_LABELS
    return {"type": "nominal", "sort": None, "axis": labels}, list(map(_wrapped, values))


def _place(name: str, columns: list[str]) -> int:
    for candidates, wanted in ((columns, name), ([column.lower() for column in columns], name.strip('"').lower())):
        if wanted in candidates:
            return candidates.index(wanted)
    raise ValueError(f"The result has no column {name}. It has: {', '.join(columns)}")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal)


def _is_drawable(value: object) -> bool:
    return value is not None and (not isinstance(value, float) or isfinite(value))


def _wrapped(value: object) -> str:
    """A label in several lines. One that is too long for them loses its middle, as labels often differ at the end."""
    text = _label(value)
    lines = textwrap.wrap(text, _LINE // 2 if len(text.encode("gbk", "replace")) > 1.5 * len(text) else _LINE)
    if len(lines) > _MOST_LINES:
        lines = [f"{lines[0]} …", *lines[1 - _MOST_LINES :]]
    return "\n".join(lines)


def _label(value: object) -> str:
    """A control character would make the drawing invalid XML."""
    text = "NULL" if value is None else str(value).removesuffix(" 00:00:00")[:500]
    return "".join(character if character.isprintable() else " " for character in text)
