import asyncio
from dataclasses import dataclass, field, replace

import pytest

from bot.store.sqlite import SqliteStore


@dataclass
class Watched:
    """What the bot asks of SQLite."""

    transactions: list[list[str]] = field(default_factory=list)
    plans: dict[str, list[str]] = field(default_factory=dict)
    writes: int = 0
    """Transactions that changed a row, each of which waits for the disk."""

    def clear(self):
        self.transactions, self.plans, self.writes = [], {}, 0

    def run(self, work, tx):
        statements = []

        def execute(sql, values):
            statements.append(sql)
            self.plans[" ".join(sql.split())] = [row[-1] for row in tx.execute(f"EXPLAIN QUERY PLAN {sql}", values)]
            return tx.execute(sql, values)

        changes = tx.value("SELECT total_changes()")
        result = work(replace(tx, execute=execute))
        self.writes += tx.value("SELECT total_changes()") > changes
        self.transactions.append(statements)
        return result


@pytest.fixture
def watched(monkeypatch):
    watched, transact = Watched(), SqliteStore.transact
    monkeypatch.setattr(SqliteStore, "transact", lambda store, work: transact(store, lambda tx: watched.run(work, tx)))
    return watched


@pytest.fixture
def untimed(servers, monkeypatch):
    """No sweep after the first and no preview, so that counts do not depend on the machine's speed."""
    monkeypatch.setattr("bot.runtime.sweep._EVERY", 3600)
    monkeypatch.setattr("bot.agent.live._TYPING_DELAY", 3600)
    return servers


@pytest.fixture
def own_tasks():
    """Lists the tasks that run the bot's code. The loopback servers share the event loop."""

    def names():
        frames = (task.get_coro().cr_frame for task in asyncio.all_tasks())
        return sorted(f.f_code.co_qualname for f in frames if f and f.f_globals["__name__"].startswith("bot."))

    return names


@pytest.fixture
def at_rest(servers, own_tasks):
    """Waits until no chat is being worked on, and no transaction is under way."""
    busy = ("TaskRunner.", "SqliteStore.")
    return lambda: servers.until(lambda: not any(name.startswith(busy) for name in own_tasks()), "the bot to rest")
