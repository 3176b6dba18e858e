"""Giving and ending standing grants. Whether one spares a call its card is part of the verdict."""

from enum import Enum, auto

from bot.core.call import Grant
from bot.core.durations import seconds
from bot.core.outgoing import Verb
from bot.core.records import Person, new_id
from bot.gate.gate import Gate
from bot.policy.policy import Policy
from bot.policy.verdict import is_valid
from bot.policy.votes import Objection
from bot.store import audit, calls
from bot.store import policy as stored
from bot.store.base import Transaction


class Giving(Enum):
    """What came of a press that gives a grant."""

    GIVEN = auto()
    NOT_OFFERED = auto()
    ONLY_APPROVED = auto()
    """The vote counts, but its giver's role is not the one that the rule lets give a grant, or they gave no code."""


def give(tx: Transaction, gate: Gate, call_id: str, giver: Person, duration: str, code: str = "") -> Giving | Objection:
    """Approve a call, and give the grant that its card offered. A reload may have outdated that card's duration."""
    call = calls.lock(tx, call_id)
    policy = gate.policy(tx)
    rule = policy.rule_named(call.latest.rule) if call else None
    if not call or not rule or not duration or not duration == rule.grant == call.latest.offers_grant:
        return Giving.NOT_OFFERED
    if objection := gate.vote(tx, Verb.APPROVE, call_id, giver, code=code):
        return objection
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
    gave_code = any(voter.with_code for voter in calls.voters(tx, call.id) if voter.account == giver.account)
    if not is_valid(grant, policy) or (rule.second_factor and not gave_code):
        return Giving.ONLY_APPROVED
    stored.add_grant(tx, grant)
    _record(tx, "grant_given", grant, giver.account, duration=duration, name=giver.name, given_with=call.id)
    return Giving.GIVEN


def may_revoke(policy: Policy, grant: Grant, account: str) -> bool:
    """Whether this account is an admin, or the grant's giver or holder."""
    concerned = (grant.giver.account, grant.holder.account)
    return policy.is_admin(account) or not policy.accounts_of(account).isdisjoint(concerned)


def revoke(tx: Transaction, policy: Policy, grant_id: str, person: Person) -> bool:
    """End a grant, or return False if it is not this person's to revoke. One that has ended counts as revoked."""
    grant = next((grant for grant in stored.grants(tx) if grant.id == grant_id), None)
    if grant and not may_revoke(policy, grant, person.account):
        return False
    if grant:
        end(tx, grant, "revoked", person.account)
    return True


def end_invalid(tx: Transaction, policy: Policy) -> None:
    """End the grants that the policy no longer bears out. None comes back with its rule, or its giver's role."""
    for grant in stored.grants(tx):
        if not is_valid(grant, policy):
            has_left = policy.has_left(grant.holder.account)
            end(tx, grant, "its holder has left" if has_left else "its rule changed, or its giver lost the role")


def end(tx: Transaction, grant: Grant, reason: str, by: str = "") -> None:
    if stored.remove_grant(tx, grant.id):
        _record(tx, "grant_ended", grant, by, reason=reason)


def _record(tx: Transaction, event: str, grant: Grant, by: str, **detail: str) -> None:
    about = grant.holder.account, grant.route.chat, grant.tool
    audit.record_other(tx, event, by, *about, grant=grant.id, rule=grant.rule, **detail)
