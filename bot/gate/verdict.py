"""What a call needs before it may run."""

from dataclasses import dataclass

from bot.core.records import Call, Seats, Verdict
from bot.gate.policy import ADMIN, Policy


@dataclass(frozen=True)
class Facts:
    """What the store says, in the transaction that asks for the verdict."""

    has_access: bool


def judge(call: Call, policy: Policy, facts: Facts) -> Verdict:
    if call.origin.kind != "access" and not facts.has_access:
        return Verdict(refusal="the person who asked may no longer use the bot")
    admins = policy.override(call.tool)
    if admins is None:
        admins = call.tool_approvals
    return Verdict(((Seats(ADMIN, admins, policy.settings.bot_self_approval),),) if admins else ())
