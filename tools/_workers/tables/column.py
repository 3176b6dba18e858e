"""One column of a table, while its values are still text."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from .grid import MISSING, quoted

_NAME_OF_A_CODE = re.compile(
    r"(?<![a-z])(id|code|version|release|section|clause|chapter|wbs|sku|ref|(tele)?phone|tel|mobile|fax|ip|zip|postcode|nr)\.?$"
    r"|编号|序号|编码|代码|版本|电话",
    re.IGNORECASE,
)
_NAME_OF_AN_AMOUNT = re.compile(
    r"amount|price|cost|total|sum|sales|value|balance|debit|credit|paid|fee|tax|rate|revenue|hours|weight|[金价费额]"
    r"|betrag|preis|kosten|umsatz|saldo",
    re.IGNORECASE,
)


class Found(NamedTuple):
    line: int
    value: str

    def __str__(self) -> str:
        return f"{self.value[:40]!r} in row {self.line}"


@dataclass
class Column:
    """A column of `data`, which holds the table's rows. Conditions and readings are SQL about its value, `v`."""

    database: DuckDBPyConnection
    index: int
    name: str
    unit: str
    """The currency or unit that a workbook's format shows beside its numbers."""
    notes: list[str]

    @property
    def source(self) -> str:
        return f"c{self.index}"

    @property
    def values(self) -> str:
        return f"(SELECT line, {self.source} AS v FROM data WHERE v NOT IN {MISSING})"

    @property
    def is_named_as_code(self) -> bool:
        return bool(_NAME_OF_A_CODE.search(self.name))

    @property
    def is_named_as_amount(self) -> bool:
        return bool(_NAME_OF_AN_AMOUNT.search(self.name))

    @property
    def is_named_as_currency(self) -> bool:
        return self.name.lower() in ("currency", "ccy", "währung", "waehrung", "币种", "币别", "货币")

    def find(self, condition: str) -> Found | None:
        """The first value that meets the condition."""
        row = self.one(f"FROM {self.values} WHERE {condition} LIMIT 1")
        return Found(*row) if row else None

    def all(self, condition: str) -> bool:
        return not self.find(f"NOT ({condition})")

    def aggregate(self, expressions: str) -> Any:
        return self.one(f"SELECT {expressions} FROM {self.values}")

    def one(self, query: str) -> Any:
        return self.database.execute(query).fetchone()

    def read_as(self, reading: str) -> str:
        """The SQL that gives the column under a reading."""
        return re.sub(r"\bv\b", self.source, f"CASE WHEN v NOT IN {MISSING} THEN {reading} END")

    def note(self, text: str) -> None:
        self.notes.append(f"Column {quoted(self.name)}: {text}.")
