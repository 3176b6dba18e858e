"""From what the model proposed to a call that may be stored. A bad one fails here, and never reaches an admin."""

import difflib
import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic_core import from_json

from bot.chat.policy import Policy
from bot.core.records import Call, CallState, Json, Turn, new_id
from bot.core.redaction import Redactor
from bot.llm.base import ProposedCall
from tools._host import Tool, ToolError

log = logging.getLogger(__name__)
MOST_CALLS = 32
"""In one reply."""
LONGEST_FOR_APPROVAL = 40_000
"""Characters of arguments. Nobody can be said to have checked more."""


def fingerprint(tool: Tool) -> str:
    return hashlib.sha256(json.dumps(tool.parameters, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Validation:
    policy: Policy
    redact: Redactor

    def check(self, turn: Turn, proposals: Sequence[ProposedCall], offered: Sequence[Tool]) -> list[Call]:
        tools = {tool.name: tool for tool in offered}
        return [self._check(turn, proposal, tools, index) for index, proposal in enumerate(proposals)]

    def _check(self, turn: Turn, proposal: ProposedCall, tools: dict[str, Tool], index: int) -> Call:
        name = self.redact(proposal.name)
        call = Call(
            id=new_id(),
            turn=turn.id,
            chat=turn.chat,
            requester=turn.sender.account,
            tool=name,
            arguments="{}",
            state=CallState.FAILED,
        )
        try:
            if self.redact(proposal.arguments) != proposal.arguments:
                # Run with the secret taken out, it would be another call than the one that was meant.
                raise ToolError("the arguments hold one of the bot's secrets, or a character that cannot be stored")
            arguments = _parse(proposal.arguments)
            call = replace(call, arguments=_dump(arguments))
            if index >= MOST_CALLS:
                raise ToolError(f"make at most {MOST_CALLS} calls at a time")
            if name not in tools:
                close = ", ".join(difflib.get_close_matches(name, tools))
                raise ToolError(f"there is no tool named {name!r}" + (f". Similar names: {close}" if close else ""))
            return self._accepted(call, tools[name], arguments)
        except ToolError as error:
            reason = str(error)
        except Exception as error:
            log.exception("Checking a call of %s failed", name)
            reason = f"the call could not be checked ({type(error).__name__}: {error})"
        return replace(call, result=self.redact(reason)[:2000])

    def _accepted(self, call: Call, tool: Tool, given: Json) -> Call:
        arguments = tool.validate(given)
        stored = _dump(arguments)
        if self.redact(stored) != stored:
            raise ToolError("a default value of this tool holds a secret, which may be neither stored nor shown")
        needed = self.policy.override(tool.name)
        if needed is None:
            needed = tool.approvals(arguments) if callable(tool.approvals) else tool.approvals
        if needed and len(stored) > LONGEST_FOR_APPROVAL:
            raise ToolError(f"the arguments are over {LONGEST_FOR_APPROVAL} characters, too long for an admin to check")
        return replace(
            call,
            arguments=stored,
            state=CallState.WAITING if needed else CallState.READY,
            needed=needed,
            repeatable=tool.repeatable and not needed,
            fingerprint=fingerprint(tool),
        )


def _parse(text: str) -> Json:
    """Never repaired: `{"amount": 42` may have been 4200."""
    try:
        arguments = from_json(text.strip() or "{}", allow_inf_nan=False)
    except ValueError as error:
        raise ToolError(f"the arguments are not valid JSON ({error})") from None
    if not isinstance(arguments, dict):
        raise ToolError("the arguments must be a JSON object")
    return arguments


def _dump(arguments: Json) -> str:
    try:
        return json.dumps(arguments, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise ToolError("a number in the arguments is not finite") from None
