"""Putting a policy file in force, at a start and at a reload.

The file is read, checked and compared on a thread. Then one transaction stores it, audits it and tells the admins.
"""

import asyncio
import logging
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from bot.core.records import new_id
from bot.core.texts import English
from bot.core.visible import excerpt
from bot.gate import grants, notices
from bot.gate.gate import Gate
from bot.policy.changes import ChangedLines, changed_lines
from bot.policy.file import PolicyError, digest_of, says_nothing
from bot.policy.policy import Policy
from bot.store import audit, directory, seen
from bot.store import policy as stored
from bot.store.base import Fact, ReloadAsked, Store, Transaction
from tools._host import SettingError

log = logging.getLogger(__name__)
_DROPPED_LENGTH = 400


@dataclass(frozen=True)
class _PolicyChange:
    """A checked policy, with all that can be worked out before the transaction."""

    new: Policy
    old_digest: str
    lines: ChangedLines
    redacted_text: str
    admin: str
    """Who sent /reload. Empty at a start and at SIGHUP."""
    at_start: bool
    id: str = field(default_factory=new_id)


class Reloads:
    """The reloads that were asked of this process, which are carried out one at a time."""

    def __init__(self) -> None:
        self._admins: list[str] = []
        self._asked = asyncio.Event()

    def ask(self, admin: str = "") -> None:
        if admin not in self._admins:
            self._admins.append(admin)
        self._asked.set()

    def note(self, fact: Fact) -> None:
        if isinstance(fact, ReloadAsked):
            self.ask(fact.admin)

    async def next(self) -> str:
        """Waits for a request. Returns the admin who made it, or "" for SIGHUP."""
        while not self._admins:
            self._asked.clear()
            await self._asked.wait()
        return self._admins.pop(0)


async def refuse_missing_setting(store: Store, gate: Gate) -> None:
    """Stops a start that would lift the stored policy only because BOT_POLICY is not set."""
    if not gate.policies.at_start.digest:
        await asyncio.to_thread(_refuse_to_lift, await store.transact_retrying(stored.text))


async def at_start(store: Store, gate: Gate) -> None:
    """Put this process's file in force. Call it once nothing else can make the start fail."""
    await _put_in_force(store, gate, gate.policies.at_start, admin="", at_start=True)


async def reload(store: Store, gate: Gate, admin: str, read_groups: Callable[[Policy], Awaitable[None]]) -> None:
    """Read the file again, and put it in force. A bad file leaves the old policy, and the admins are told why."""
    path = gate.policies.path
    if not path and not admin:
        return  # A closed terminal sends SIGHUP too.
    try:
        if not path:
            raise PolicyError("it is not set, so there is no file to read")
        new = await asyncio.to_thread(gate.policies.read, path)
    except SettingError as error:
        problem = gate.redact(str(error))
        log.warning("The policy was not reloaded. %s", problem)
        await store.transact_retrying(partial(_report_refusal, gate, admin, problem, new_id()))
    else:
        await read_groups(new)
        await _put_in_force(store, gate, new, admin, at_start=False)


async def _put_in_force(store: Store, gate: Gate, new: Policy, admin: str, at_start: bool) -> None:
    def compare_with(old_text: str) -> _PolicyChange:
        if not new.digest:
            _refuse_to_lift(old_text)
        redacted = gate.redact(new.text)
        lines = changed_lines(gate.redact(old_text), redacted)
        return _PolicyChange(new, digest_of(old_text), lines, redacted, admin, at_start)

    while True:
        change = await asyncio.to_thread(compare_with, await store.transact_retrying(stored.text))
        if await store.transact_retrying(partial(_commit, gate, change)):
            return


def _refuse_to_lift(stored_text: str) -> None:
    if not says_nothing(stored_text):
        raise PolicyError(
            f"it is not set, but this store has a policy ({digest_of(stored_text)}); set it to that policy's file. "
            "To remove the policy, start once with a file that holds only a comment"
        )


def _commit(gate: Gate, change: _PolicyChange, tx: Transaction) -> bool:
    """Put a checked policy in force. False if another replica has changed the policy since it was compared."""
    new = change.new
    tx.lock("policy")
    if not seen.first_time(tx, f"policy:{change.id}"):
        return True  # The reply to the commit was lost.
    if stored.digest(tx) != change.old_digest:
        return False
    # Of the replicas that are started or signalled with one file, only the first has news. An admin is always answered.
    is_news = new.digest != change.old_digest or bool(change.admin)
    if not change.at_start:
        gate.lock_unstarted(tx)
    if is_news:
        _replace(tx, gate, change)
    else:
        log.info("The policy has not changed")
    directory.keep_only_groups(tx, new.groups)
    grants.end_invalid(tx, gate.policy(tx))
    if not change.at_start:  # After a start the sweep does this, so that one locked chat cannot hold the start up.
        gate.review(tx)
    return True


def _replace(tx: Transaction, gate: Gate, change: _PolicyChange) -> None:
    new = change.new
    dropped = _dropped_limits(gate.policy(tx), new)
    stored.replace(tx, new.digest, new.text)
    gate.policies.remember(new)
    _record(tx, "reloaded", change.admin, policy=new.digest, totals_dropped=dropped, text=change.redacted_text)
    notices.tell_admins(tx, gate.policy(tx), partial(_announcement, change, dropped))
    log.info("Policy %s is in force", new.digest or "none")
    if dropped:
        log.warning("The totals of these limits no longer count: %s", ", ".join(dropped))


def _dropped_limits(old: Policy, new: Policy) -> list[str]:
    """The names of the limits whose totals no longer count."""
    kept = {limit.counter for limit in new.file.limit}
    return [limit.name for limit in old.file.limit if limit.counter not in kept]


def _report_refusal(gate: Gate, admin: str, problem: str, report_id: str, tx: Transaction) -> None:
    if seen.first_time(tx, f"policy:{report_id}"):
        _record(tx, "reload_refused", admin, reason=problem)
        notices.tell_admins(tx, gate.policy(tx), lambda say: say.reload_refused.format(problem=problem))


def _record(tx: Transaction, event: str, admin: str, **detail: object) -> None:
    host = socket.gethostname()
    audit.record_other(tx, event, admin or f"host:{host}", "", "", "", host=host, **detail)


def _announcement(change: _PolicyChange, dropped: list[str], say: English) -> str:
    new = change.new
    if new.digest:
        lines = [say.reloaded.format(digest=new.digest, rules=len(new.file.rule), limits=len(new.file.limit))]
    else:
        lines = [say.policy_removed]
    host = excerpt(socket.gethostname(), 80)
    if change.at_start:
        lines.append(say.policy_by_start.format(host=host))
    elif change.admin:
        lines.append(say.policy_by_admin.format(admin=change.admin))
    else:
        lines.append(say.policy_by_signal.format(host=host))
    lines += change.lines.shown
    if change.lines.left_out:
        lines.append(say.policy_more_lines.format(count=change.lines.left_out))
    if dropped:
        lines.append(say.totals_dropped.format(limits=excerpt(", ".join(dropped), _DROPPED_LENGTH)))
    return "\n".join(lines)
