"""Giving and ending standing grants. Whether one spares a call its card is part of the verdict."""

from bot.core.records import Grant, Person, new_id
from bot.gate.gate import Gate
from bot.policy.file import seconds
from bot.policy.policy import Policy
from bot.policy.verdict import is_valid
from bot.store import audit, calls
from bot.store import policy as stored
from bot.store.base import Transaction


def give(tx: Transaction, gate: Gate, call_id: str, giver: Person, duration: str) -> str:
    """Approves the call too. The duration is the one on the button, which a reload may have outdated."""
    call, policy = calls.lock(tx, call_id), gate.policy(tx)
    rule = policy.rule_named(call.latest.rule) if call else None
    if not call or not rule or not duration or not duration == rule.grant == call.latest.offers_grant:
        return "grant_not_offered"
    grant = Grant(
        id=new_id(),
        holder=call.origin.sender,
        giver=giver,
        route=call.origin.route,
        tool=call.tool,
        rule=rule.name,
        rule_digest=rule.digest,
        expires_at=tx.now + seconds(duration),
    )
    outcome = gate.decide(tx, "approve", call_id, giver)
    if outcome != "vote_counted" or not is_valid(grant, policy):
        return outcome
    stored.add_grant(tx, grant)
    _record(tx, "grant_given", grant, giver.account, duration=duration, name=giver.name, given_with=call.id)
    return "grant_given"


def may_revoke(policy: Policy, grant: Grant, account: str) -> bool:
    concerned = (grant.giver.account, grant.holder.account)
    return policy.is_admin(account) or not policy.accounts_of(account).isdisjoint(concerned)


def revoke(tx: Transaction, policy: Policy, grant_id: str, person: Person) -> str:
    grant = next((grant for grant in stored.grants(tx) if grant.id == grant_id), None)
    if grant and not may_revoke(policy, grant, person.account):
        return "grant_not_yours"
    if grant:
        end(tx, grant, "revoked", person.account)
    return "grant_ended"


def end_invalid(tx: Transaction, policy: Policy) -> None:
    """For good: a grant does not come back with its rule, or with its giver's role."""
    for grant in stored.grants(tx):
        if not is_valid(grant, policy):
            end(tx, grant, "its rule changed, or its giver lost the role")


def end(tx: Transaction, grant: Grant, reason: str, by: str = "") -> None:
    if stored.remove_grant(tx, grant.id):
        _record(tx, "grant_ended", grant, by, reason=reason)


def _record(tx: Transaction, event: str, grant: Grant, by: str, **detail: str) -> None:
    about = grant.holder.account, grant.route.chat, grant.tool
    audit.record_other(tx, event, by, *about, grant=grant.id, rule=grant.rule, **detail)
