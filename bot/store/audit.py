"""The audit trail. Rows are only ever added, and each has a hash over its content and the hash before it."""

import hashlib
import json

from bot.core.call import Call
from bot.core.records import Json
from bot.store.base import Row, Transaction

PAGE = 250
"""Entries in one transaction. While a report reads the trail, each step of another chat may wait for a page."""
CONTENT = "at, event, actor, requester, chat, tool, call, detail"


def lock(tx: Transaction) -> None:
    """Lock the trail, after any chat's lock. It guards the limits' totals too, as whatever changes one is audited."""
    if "audit" not in tx.memo:
        tx.lock("audit")
        tx.stop_waiting()  # A burst of presses goes on to other chats, and every audited call would wait with it.
        tx.memo["audit"] = tx.value("SELECT hash FROM audit WHERE id = (SELECT MAX(id) FROM audit)") or ""


def record(tx: Transaction, event: str, call: Call, actor: str = "", **detail: object) -> None:
    """Add an entry about a call."""
    _add(tx, event, actor, call.requester, call.chat, call.tool, call.id, json.dumps(detail))


def record_other(
    tx: Transaction, event: str, actor: str = "", account: str = "", chat: str = "", tool: str = "", **detail: object
) -> None:
    """Add an entry that is about no call, such as a reload or a restore."""
    _add(tx, event, actor, account, chat, tool, "", json.dumps(detail))


def last_entry(tx: Transaction) -> tuple[int, str]:
    """The id and the hash of the chain's last entry. Entries are committed in the order of their ids."""
    entry, its_hash = tx.row("SELECT id, hash FROM audit WHERE id = (SELECT MAX(id) FROM audit)") or (0, "")
    return entry, its_hash


def last_hash(tx: Transaction, call: str) -> str:
    return str(tx.value("SELECT hash FROM audit WHERE call = ? ORDER BY id DESC LIMIT 1", call) or "")


def refused_presses(tx: Transaction, call: str) -> list[tuple[str, Json]]:
    """The presses on a call that were refused: who pressed, and the entry's detail."""
    rows = tx.rows("SELECT actor, detail FROM audit WHERE call = ? AND event = 'press_refused'", call)
    return [(actor, json.loads(detail)) for actor, detail in rows]


def restored_at(tx: Transaction) -> float | None:
    """When the store was last restored from a copy."""
    at: float | None = tx.value("SELECT MAX(at) FROM audit WHERE event = 'restored'")
    return at


def hash_old_entries(tx: Transaction) -> bool:
    """Hash a page of the entries that format 1 wrote, to finish its migration. True if there may be more."""
    if not tx.row("SELECT 1 FROM audit_hashed"):
        return False
    tx.lock("audit")
    for (through,) in tx.rows("DELETE FROM audit_hashed RETURNING through"):
        last = tx.value("SELECT hash FROM audit WHERE id = ?", through) or ""
        rows = tx.rows(f"SELECT id, {CONTENT} FROM audit WHERE id > ? ORDER BY id LIMIT {PAGE}", through)
        for number, *content in rows:
            tx.run("UPDATE audit SET hash = ? WHERE id = ?", last := hash_of(last, content), number)
        if rows:
            tx.run("INSERT INTO audit_hashed VALUES (?)", rows[-1][0])
    return True


def hash_of(previous: str, content: Row) -> str:
    """An entry's hash, over its content and the hash before it.

    Part of the store's format. The time is in whole microseconds, which every database gives back alike.
    """
    at, *texts = content
    return hashlib.sha256(json.dumps([previous, round(at * 1e6), *texts]).encode()).hexdigest()


def _add(tx: Transaction, *values: str) -> None:
    lock(tx)
    tx.memo["audit"] = hash_of(tx.memo["audit"], (tx.now, *values))
    tx.run(f"INSERT INTO audit ({CONTENT}, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", tx.now, *values, tx.memo["audit"])
