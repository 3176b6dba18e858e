"""From what was proposed to a call that may be stored. A bad one fails here, and never reaches an approver."""

import asyncio
import difflib
import hashlib
import json
import logging
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic_core import from_json

from bot.core.call import APPROVAL_FAILED, Call, CallState, Origin
from bot.core.folders import make_chat_folder
from bot.core.records import Json, new_id
from bot.core.redaction import Redactor
from bot.policy.policy import Policy
from tools._host import Context, Tool, ToolError, in_own_thread, meaning_of

log = logging.getLogger(__name__)

TOOL_CHANGED = "the tool was removed or changed, so the call did not run"


async def validate(
    origin: Origin,
    name: str,
    arguments: str,
    offered: Mapping[str, Tool],
    policy: Policy,
    redact: Redactor,
    data_dir: Path,
) -> Call:
    """Make a call of a proposal. It is `ready` to be judged, or has `failed` and says why in its result."""
    call = invalid_call(origin, redact(name), "")
    try:
        if redact(arguments) != arguments:
            # Run with the secret taken out, it would be another call than the one that was meant.
            raise ToolError("the arguments hold one of the bot's secrets, or a character that cannot be stored")
        given = parse_arguments(arguments)
        call = replace(call, arguments=_dump(given))
        if not (tool := offered.get(name)):
            close = ", ".join(difflib.get_close_matches(name[:100], offered))
            raise ToolError(f"there is no tool named {call.tool!r}" + (f". Similar names: {close}" if close else ""))
        valid = tool.validate(given)
        if redact(stored := _dump(valid)) != stored:
            raise ToolError("a default value of this tool holds a secret, which may be neither stored nor shown")
        return replace(
            call,
            arguments=stored,
            was_valid=True,
            state=CallState.READY,
            tool_approvals=await approvals_of(tool, valid, context_of(call, data_dir), policy),
            preview=None if tool.preview else "",
            repeatable=tool.repeatable,
            fingerprint=fingerprint(tool, valid),
        )
    except Exception as error:
        return replace(call, result=redact(why_not(error, call))[:2000])


def invalid_call(origin: Origin, name: str, why: str) -> Call:
    """A call that has failed validation for this reason."""
    return Call(
        id=new_id(), origin=origin, tool=name, arguments="{}", was_valid=False, state=CallState.FAILED, result=why
    )


def context_of(call: Call, data_dir: Path) -> Context:
    """The Context that a call's tool gets. This also makes the chat's folder."""
    try:
        folder = make_chat_folder(data_dir, call.chat)
    except OSError as error:
        raise ToolError(f"the chat's folder cannot be made ({error.strerror})") from None
    return Context(user=call.requester, chat=call.chat, folder=folder, call_id=call.id)


async def approvals_of(tool: Tool, arguments: Json, context: Context, policy: Policy) -> int:
    """How many admins the tool itself asks for. Its function may be slow, so it gets a thread and a deadline."""
    if not callable(tool.approvals):
        return tool.approvals
    if policy.override(tool.name) is not None:
        return 0
    try:
        async with asyncio.timeout(tool.timeout):
            return await in_own_thread(partial(tool.approvals, arguments, context))
    except ToolError as error:
        raise ToolError(f"{APPROVAL_FAILED}{error}") from None


def why_not(error: BaseException, call: Call) -> str:
    """What the model is told of an error in a check."""
    if isinstance(error, ToolError):
        return str(error)
    log.error("Checking a call of %s failed", call.tool, exc_info=error)
    # Without its message, which may hold outside text, or what only an approver may see.
    return f"the call could not be checked ({type(error).__name__})"


def fingerprint(tool: Tool, names: Collection[str]) -> str:
    """Two digests of what these arguments mean to the tool: of their own schemas, and of all that those lead to."""
    properties = tool.parameters.get("properties", {})
    own = {name: properties.get(name) for name in (*names, *tool.parameters.get("required", ()))}
    if tool.target:
        own = {"arguments": own, "target": tool.target}
    return _digest(own) + _digest(meaning_of(tool.parameters, names))


def means_the_same(tool: Tool, call: Call) -> bool:
    """Whether all that the call's fingerprint recorded still holds. A shorter one recorded less."""
    return fingerprint(tool, json.loads(call.arguments)).startswith(call.fingerprint)


def parse_arguments(text: str) -> Json:
    """The JSON object in this text. It is never repaired: `{"amount": 42` may have been 4200."""
    try:
        arguments = from_json(text.strip() or "{}", allow_inf_nan=False)
    except ValueError as error:
        raise ToolError(f"the arguments are not valid JSON ({error})") from None
    if not isinstance(arguments, dict):
        raise ToolError("the arguments must be a JSON object")
    return arguments


def _digest(value: Json) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _dump(arguments: Json) -> str:
    try:
        return json.dumps(arguments, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise ToolError("a number in the arguments is not finite") from None
