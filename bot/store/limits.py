"""The totals that limits are held to. Reading one costs the same however many calls are in it."""

from collections.abc import Collection
from decimal import Decimal
from functools import reduce

from bot.core.call import Call
from bot.core.totals import EXACT, Total, split_key
from bot.store import audit
from bot.store.base import Transaction

_BATCH = 1000


def total(tx: Transaction, call: str, counter: str, group_keys: Collection[str], window: float) -> Total:
    """What the calls that have started, and those that came before this one, add up to. It holds until the commit."""
    audit.lock(tx)
    started: list[Decimal] = []
    waiting: list[Decimal] = []
    for per in group_keys:
        ever, before = (_total_at(tx, counter, per, time) for time in (float("inf"), tx.now - window))
        started.append(EXACT.subtract(ever, before))
        for state, amount in tx.rows(
            "SELECT state, holds.amount FROM holds JOIN calls ON calls.id = holds.call"
            " WHERE counter = ? AND per = ? AND call <> ? AND (holds.started_at IS NOT NULL"
            " OR NOT EXISTS (SELECT 1 FROM calls AS this WHERE this.id = ? AND this.arrival < calls.arrival))",
            *(counter, per, call, call),
        ):
            (waiting if state == "waiting" else started).append(Decimal(amount))
    return Total(reduce(EXACT.add, started, Decimal(0)), reduce(EXACT.add, waiting, Decimal(0)))


def currencies(tx: Transaction, counter: str) -> list[str]:
    """The currencies in which a limit has ever counted. No other is added before the commit."""
    audit.lock(tx)
    return [currency for (currency,) in tx.rows("SELECT currency FROM limit_currencies WHERE counter = ?", counter)]


def spent_by_group(tx: Transaction, counter: str, window: float, start: str) -> dict[str, Decimal]:
    """What the calls that have ended add up to, for a batch of a limit's groups, in order from the key `start` on."""
    latest = "SELECT total FROM totals WHERE counter = ? AND per = batch.per AND at <= ? ORDER BY at DESC LIMIT 1"
    batch = f"SELECT DISTINCT per FROM totals WHERE counter = ? AND per >= ? AND at > ? ORDER BY per LIMIT {_BATCH}"
    since = tx.now - window
    rows = tx.rows(
        f"SELECT per, ({latest}), ({latest}) FROM ({batch}) AS batch ORDER BY per",
        *(counter, float("inf"), counter, since, counter, start, since),
    )
    return {per: EXACT.subtract(Decimal(ever), Decimal(before or 0)) for per, ever, before in rows}


def held(tx: Transaction, counter: str) -> list[tuple[str, Decimal]]:
    """The room that each unsettled call holds under a limit, with the key of its group."""
    return [
        (per, Decimal(amount)) for per, amount in tx.rows("SELECT per, amount FROM holds WHERE counter = ?", counter)
    ]


def hold(tx: Transaction, call: Call) -> None:
    """Reserve a call's room. That is done at each verdict, as a charge can depend on the time or on roles."""
    for charge in call.latest.charges:
        tx.run(
            "INSERT INTO holds (call, counter, per, amount) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (call, counter) DO UPDATE SET per = excluded.per, amount = excluded.amount",
            *(call.id, charge.counter, charge.per, str(charge.amount)),
        )
        _, currency = split_key(charge.per)
        if currency:
            tx.run("INSERT INTO limit_currencies VALUES (?, ?) ON CONFLICT DO NOTHING", charge.counter, currency)


def start(tx: Transaction, call: str) -> None:
    """Note that a call with holds has started. Its amounts will count from this time."""
    tx.run("UPDATE holds SET started_at = ? WHERE call = ?", tx.now, call)


def release(tx: Transaction, call: str, took_effect: bool) -> None:
    """End a call's holds. If it took effect, or may have, they become part of the totals."""
    audit.lock(tx)
    ended = tx.rows("DELETE FROM holds WHERE call = ? RETURNING counter, per, amount, started_at", call)
    for counter, per, amount, started_at in ended if took_effect else ():
        _count(tx, counter, per, started_at or tx.now, Decimal(amount))


def give_back(tx: Transaction, call: Call) -> None:
    """Take a call out of the totals that it went into when its outcome was unknown."""
    audit.lock(tx)
    counted_at = tx.value("SELECT COALESCE(started_at, changed_at) FROM calls WHERE id = ?", call.id)
    for charge in {each.counter: each for each in (*call.verdict.charges, *call.latest.charges)}.values():
        _count(tx, charge.counter, charge.per, counted_at, EXACT.minus(charge.amount))


def _count(tx: Transaction, counter: str, per: str, at: float, amount: Decimal) -> None:
    """Add to a total from this time on. There are later rows only for calls that have begun and ended since."""
    before = _total_at(tx, counter, per, at)
    tx.run("INSERT INTO totals VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", counter, per, at, str(before))
    for time, old in tx.rows(
        "SELECT at, total FROM totals WHERE counter = ? AND per = ? AND at >= ?", counter, per, at
    ):
        new = str(EXACT.add(Decimal(old), amount))
        tx.run("UPDATE totals SET total = ? WHERE counter = ? AND per = ? AND at = ?", new, counter, per, time)


def _total_at(tx: Transaction, counter: str, per: str, time: float) -> Decimal:
    sql = "SELECT total FROM totals WHERE counter = ? AND per = ? AND at <= ? ORDER BY at DESC LIMIT 1"
    return Decimal(tx.value(sql, counter, per, time) or 0)
