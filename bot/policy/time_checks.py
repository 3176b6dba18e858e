"""Mistakes in a rule's `expires`, `escalate` and `notify` that show only beside the settings and the roles."""

from collections.abc import Iterator

from bot.core.durations import seconds
from bot.core.verdicts import REQUESTER
from bot.policy.file import Rule
from bot.policy.policy import Policy


def mistakes(policy: Policy, rule: Rule) -> Iterator[str]:
    named = {"notify": rule.notify, "escalate: to": [rule.escalate.to] if rule.escalate else []}
    for key, roles in named.items():
        for role in roles:
            if role not in policy.roles:
                yield f"{key}: there is no role named {role}; the roles are {', '.join(policy.roles)}"
    if not rule.escalate:
        return
    if not _asked_roles(rule):
        yield "escalate: the rule has no seat that a cover could fill; remove it, or tell them with notify"
    timeout = policy.settings.bot_approval_timeout
    if seconds(rule.escalate.after) >= (seconds(rule.expires) if rule.expires else timeout):
        expiry = rule.expires or f"{timeout:.0f}s (BOT_APPROVAL_TIMEOUT)"
        yield f"escalate: after: a request expires after {expiry}; escalate sooner, or set a longer expires"


def warnings(policy: Policy, rule: Rule) -> Iterator[str]:
    if rule.escalate and rule.escalate.to not in policy.open_ended_roles:
        cover = policy.holders(rule.escalate.to)
        if all(cover <= policy.holders(role) for role in _asked_roles(rule)):
            yield f"escalate: {rule.escalate.to} has nobody who is not asked from the start"
    for role in () if rule.chat else rule.notify:
        if not policy.holders(role) and role not in policy.open_ended_roles:
            yield f"notify: nobody holds the role {role}"


def _asked_roles(rule: Rule) -> set[str]:
    return {*(rule.approve or ()), *(rule.exposed or ())} - {REQUESTER}
