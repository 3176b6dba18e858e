"""The audit trail. Rows are only ever added."""

import json
from dataclasses import dataclass

from bot.core.records import Call, Json
from bot.store.base import Transaction

PAGE = 1000


@dataclass(frozen=True)
class Entry:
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


@dataclass(frozen=True)
class Filter:
    since: float | None = None
    until: float | None = None
    user: str | None = None
    tool: str | None = None


def record(tx: Transaction, event: str, call: Call, actor: str = "", **detail: object) -> None:
    _add(tx, event, actor, call.requester, call.chat, call.tool, call.id, json.dumps(detail))


def record_revocation(tx: Transaction, admin: str, account: str, chat: str) -> None:
    _add(tx, "access_revoked", admin, account, chat, "", "", "{}")


def page(tx: Transaction, only: Filter, after: int = 0) -> list[Entry]:
    """In pages, so that a long trail holds up no running bot."""
    conditions = {
        "id > ?": after,
        "at >= ?": only.since,
        "at < ?": only.until,
        "? IN (actor, requester)": only.user,
        "tool = ?": only.tool,
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    rows = tx.rows(
        "SELECT id, at, event, actor, requester, chat, tool, call, detail FROM audit"
        f" WHERE {' AND '.join(given)} ORDER BY id LIMIT {PAGE}",
        *given.values(),
    )
    return [Entry(*row[:-1], detail=json.loads(row[-1])) for row in rows]  # type: ignore[misc]


def _add(tx: Transaction, *values: str) -> None:
    tx.run(
        "INSERT INTO audit (at, event, actor, requester, chat, tool, call, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        tx.now,
        *values,
    )
