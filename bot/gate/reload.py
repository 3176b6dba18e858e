"""Putting a policy in force, at start-up and on request."""

import logging

from bot.core.texts import English
from bot.gate import cards, grants
from bot.gate.gate import Gate
from bot.policy.file import PolicyError
from bot.policy.policy import Policy
from bot.store import audit
from bot.store import policy as stored
from bot.store.base import Transaction
from tools._host import SettingError

log = logging.getLogger(__name__)


def at_start(gate: Gate, tx: Transaction) -> None:
    new = gate.policies.at_start
    tx.lock("policy")
    if stored.digest(tx) != new.digest:
        dropped = _install(tx, gate, new, by="")
        if dropped or not new.digest:
            cards.tell_admins(tx, new, lambda say: _report(new, dropped, say))
    grants.end_invalid(tx, new)


def reload(gate: Gate, tx: Transaction, by: str = "") -> None:
    """The admins are told how it went. A bad file leaves the old policy in force."""
    tx.lock("policy")
    old = gate.policy(tx)
    try:
        if not old.settings.bot_policy:
            raise PolicyError("it is not set, so there is no file to read")
        new = gate.policies.read(old.settings.bot_policy)
    except SettingError as error:
        problem = gate.redact(str(error))
        log.warning("The policy was not reloaded. %s", problem)
        if by or old.settings.bot_policy:  # A closed terminal sends SIGHUP too.
            audit.record_other(tx, "reload_refused", by, reason=problem)
            cards.tell_admins(tx, old, lambda say: say.reload_refused.format(problem=problem))
        return
    gate.lock_unstarted(tx)
    dropped = _install(tx, gate, new, by)
    grants.end_invalid(tx, new)
    gate.review(tx)
    cards.tell_admins(tx, new, lambda say: _report(new, dropped, say))


def _install(tx: Transaction, gate: Gate, new: Policy, by: str) -> list[str]:
    """Returns the names of the limits whose totals no longer count."""
    old, counters = gate.policy(tx), {limit.counter for limit in new.file.limit}
    dropped = [limit.name for limit in old.file.limit if limit.counter not in counters]
    stored.replace(tx, new.digest, new.text)
    audit.record_other(tx, "reloaded", by, policy=new.digest, totals_dropped=dropped, text=gate.redact(new.text))
    log.info("Policy %s is in force", new.digest or "none")
    if dropped:
        log.warning("The totals of these limits no longer count: %s", ", ".join(dropped))
    return dropped


def _report(policy: Policy, dropped: list[str], say: English) -> str:
    counts = {"rules": len(policy.file.rule), "limits": len(policy.file.limit)}
    text = say.reloaded.format(digest=policy.digest, **counts) if policy.digest else say.policy_removed
    return f"{text}\n{say.totals_dropped.format(limits=', '.join(dropped))}" if dropped else text
