"""Reading the audit trail. A transaction looks at one page of it, so a long trail holds up no running bot."""

import json
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from bot.core.records import Json
from bot.store import audit
from bot.store.base import Row, Store, Transaction

_COLUMNS = f"id, {audit.CONTENT}, hash"
_BEFORE_ANY_ID = -(2**63)


@dataclass(frozen=True)
class Entry:
    """One row of the audit trail."""

    id: int
    at: float
    event: str
    actor: str
    """Who did it, or "" for the bot."""
    requester: str
    chat: str
    tool: str
    call: str
    detail: Json
    hash: str


@dataclass(frozen=True)
class Filter:
    """Which entries to read. An empty one passes them all."""

    since: float | None = None
    until: float | None = None
    accounts: Collection[str] = ()
    """What they did, and the whole of each call that they asked for, voted on or had given a grant for."""
    tool: str | None = None
    without_calls: bool = False
    """Only the entries that are about no call, such as reloads."""
    through: int | None = None
    """The id of the last entry to read, so that a trail that still grows is read as it stood at one moment."""


@dataclass(frozen=True)
class Chain:
    """The entries from the first on whose hashes are right."""

    length: int
    last_id: int
    last_hash: str
    holds_wanted: bool
    bad_id: int | None
    """The entry that comes next, if there is one."""


async def entries(store: Store, only: Filter) -> AsyncIterator[Entry]:
    """The entries that pass the filter, oldest first."""
    async for page in _pages(store, partial(_rows, only), only.without_calls):
        for row in page:
            yield _entry(row)


async def calls(store: Store, only: Filter) -> AsyncIterator[list[Entry]]:
    """All the entries of each call whose first entry passes the filter."""
    async for page in _pages(store, partial(_rows_of_calls, only)):
        rows = (row for row in page if only.through is None or row[0] <= only.through)
        for _, of_call in groupby(map(_entry, rows), lambda entry: entry.call):
            yield list(of_call)


def of_call(tx: Transaction, call: str) -> list[Entry]:
    return [_entry(row) for row in tx.rows(f"SELECT {_COLUMNS} FROM audit WHERE call = ? ORDER BY id", call)]


async def walk_chain(store: Store, wanted: str) -> Chain:
    """Check each entry's hash, from the first on, and look on the way for one that starts with `wanted`."""
    length = 0
    last_id = 0
    last_hash = ""
    found = not wanted
    async for page in _pages(store, partial(_rows, Filter())):
        for number, *content, stored in page:
            if not _follows(last_hash, content, stored):
                return Chain(length, last_id, last_hash, found, number)
            length += 1
            last_id = number
            last_hash = stored
            found = found or stored.startswith(wanted)
    return Chain(length, last_id, last_hash, found, None)


def _follows(previous: str, content: Row, stored: object) -> bool:
    try:
        return audit.hash_of(previous, content) == stored
    except (TypeError, ValueError, OverflowError):  # SQLite lets an editor put any type in any column.
        return False


async def _pages(
    store: Store, read: Callable[[Transaction, int, int], Sequence[Row]], without_calls: bool = False
) -> AsyncIterator[Sequence[Row]]:
    counted = "call = '' AND id > ?" if without_calls else "id > ?"

    def page(tx: Transaction, after: int) -> tuple[int, Sequence[Row]] | None:
        ids = f"SELECT id FROM audit WHERE {counted} ORDER BY id LIMIT {audit.PAGE}"
        through = tx.value(f"SELECT MAX(id) FROM ({ids}) AS page", after)
        return None if through is None else (through, read(tx, after, through))

    after = _BEFORE_ANY_ID
    while found := await store.transact(partial(page, after=after)):
        after, rows = found
        yield rows


def _rows(only: Filter, tx: Transaction, after: int, through: int) -> Sequence[Row]:
    where, values = _where(only, after, through)
    return tx.rows(f"SELECT {_COLUMNS} FROM audit WHERE {where} ORDER BY id", *values)


def _rows_of_calls(only: Filter, tx: Transaction, after: int, through: int) -> Sequence[Row]:
    where, values = _where(only, after, through)
    is_first = "call <> '' AND id = (SELECT MIN(id) FROM audit AS other WHERE other.call = audit.call)"
    firsts = f"SELECT id AS first_id, call AS first_call FROM audit WHERE {where} AND {is_first}"
    sql = f"SELECT {_COLUMNS} FROM ({firsts}) AS firsts JOIN audit ON call = first_call ORDER BY first_id, id"
    return tx.rows(sql, *values)


def _where(only: Filter, after: int, through: int) -> tuple[str, list[object]]:
    if only.through is not None:
        through = min(through, only.through)
    tests = {"id > ?": after, "id <= ?": through, "at >= ?": only.since, "at < ?": only.until, "tool = ?": only.tool}
    given = {test: value for test, value in tests.items() if value is not None}
    where = " AND ".join(given)
    values: list[object] = [*given.values()]
    if only.without_calls:
        where += " AND call = ''"
    if only.accounts:
        accounts = [*only.accounts]
        marks = ", ".join("?" * len(only.accounts))
        on_page = "SELECT call FROM audit WHERE id > ? AND id <= ? AND call <> ''"
        approved = f"event = 'voted' AND actor IN ({marks})" + " OR detail LIKE ?" * len(accounts)
        theirs = f"SELECT call FROM audit WHERE call IN ({on_page}) AND ({approved})"
        where += f" AND (actor IN ({marks}) OR requester IN ({marks}) OR call IN ({theirs}))"
        values += [*accounts, *accounts, after, through, *accounts]
        values += [f'%"granted_by": "{account}"%' for account in accounts]
    return where, values


def _entry(row: Row) -> Entry:
    return Entry(*row[:-2], detail=_detail(row[-2]), hash=row[-1])  # type: ignore[misc]


def _detail(text: str) -> Json:
    """An entry's detail, or its raw text if that is damaged. A damaged entry must not hide the ones after it."""
    try:
        detail = json.loads(text)
    except ValueError:
        detail = None
    return detail if isinstance(detail, dict) else {"unreadable": str(text)}
