"""Moving a stored call on: reminding, expiring, running it, and judging what a failure means."""

import asyncio
import hashlib
import json
import logging
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from bot.core.logs import log_tool_error
from bot.core.records import Call, CallState
from bot.core.redaction import Redactor
from bot.core.retry import backoff
from bot.gate import cards
from bot.gate.gate import Gate
from bot.gate.validation import TOOL_CHANGED, approvals_of, context_of, fingerprint, why_not
from bot.policy.policy import Policy
from bot.store import calls, chats
from bot.store.base import Commit, Store, Transaction
from bot.store.lease import Lease, LeaseLost
from tools._host import Context, Tool, ToolError

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
LONGEST_RESULT = 16_000
LONGEST_PREVIEW = 6000


class CallStep(NamedTuple):
    action: Literal["expire", "preview", "remind", "run", "recover", "give_up"]
    call: Call


def step_of(call: Call, now: float) -> CallStep | None:
    """For a call that nobody is working on. If it is stored as running, whoever ran it is gone."""
    match call.state:
        case CallState.WAITING if now >= call.expires_at:
            return CallStep("expire", call)
        case CallState.WAITING if call.preview is None:
            return CallStep("preview", call)
        case CallState.WAITING if now >= call.due_at > 0:
            return CallStep("remind", call)
        case CallState.READY if now >= call.due_at:
            return CallStep("expire" if call.is_action else "run", call)
        case CallState.RUNNING if call.is_action:  # Its program runs it, so a restart of the bot changes nothing.
            return CallStep("give_up", call) if now >= call.due_at else None
        case CallState.RUNNING:
            return CallStep("recover", call)
        case _:
            return None


def deadlines_of(call: Call) -> tuple[float, ...]:
    return (call.due_at, call.expires_at) if call.state is CallState.WAITING else (call.due_at,)


@dataclass(frozen=True)
class Execution:
    store: Store
    gate: Gate
    redact: Redactor
    data_dir: Path

    def take(self, tx: Transaction, step: CallStep, lease: Lease) -> Callable[[], Awaitable[Commit | None]] | None:
        """Returns the slow part of the step, if it has one, to be done once this transaction is committed."""
        call = step.call
        match step.action:
            case "expire":
                self.gate.settle(tx, call, CallState.EXPIRED)
            case "preview":
                return partial(self._first_preview, call)
            case "remind":
                calls.update(tx, call, replace(call, due_at=0))
                cards.remind(tx, self.gate.policy(tx), call)
            case "recover":
                self._went_wrong(call, "the bot was interrupted while it ran", retry_after=0, tx=tx)
            case "give_up":
                self.gate.settle(tx, call, CallState.UNKNOWN, "the program started it, and never said how it ended")
            case "run":
                return self._begin(tx, call, lease)
        return None

    async def _first_preview(self, call: Call) -> Commit:
        try:
            return partial(self.gate.show_preview, call_id=call.id, preview=await self._preview(call))
        except Exception as error:
            return partial(self.gate.show_preview, call_id=call.id, preview="", failure=self._fit(why_not(error, call)))

    async def _preview(self, call: Call) -> str:
        tool = self.gate.toolbox.find(call.tool)
        if not tool or not tool.preview:
            raise ToolError(TOOL_CHANGED)
        async with asyncio.timeout(tool.timeout):
            text = self.redact(await tool.preview(json.loads(call.arguments), context_of(call, self.data_dir))) or "-"
        if len(text) <= LONGEST_PREVIEW:
            return text
        rest = hashlib.sha256(text.encode()).hexdigest()[:16]  # So that a change in it is noticed too.
        return f"{text[:LONGEST_PREVIEW]}\n[{len(text) - LONGEST_PREVIEW:,} more characters are not shown: {rest}]"

    async def _check_preview(self, call: Call) -> None:
        try:
            same = await self._preview(call) == call.preview
        except Exception as error:
            log.warning("The preview of %s failed before its start (%s)", call.tool, type(error).__name__)
            same = False
        if not same:
            raise ToolError("what the approvers were shown is no longer true, so the call did not run")

    def _begin(self, tx: Transaction, call: Call, lease: Lease) -> Callable[[], Awaitable[Commit | None]] | None:
        tool = self.gate.toolbox.find(call.tool)
        # A call from format 1 has no fingerprint, and is only validated again.
        if tool is None or call.fingerprint not in ("", fingerprint(tool, json.loads(call.arguments))):
            self.gate.settle(tx, call, CallState.FAILED, TOOL_CHANGED)
            return None
        if call.repeatable and not callable(tool.approvals):
            # Harmless to repeat, so its start and its outcome can share the commits of whoever asked.
            running = self.gate.start(tx, call)
            return partial(self._run, tool, running, lease) if running else None
        return partial(self._check_and_run, tool, call, self.gate.policy(tx), lease)

    async def _check_and_run(self, tool: Tool, call: Call, policy: Policy, lease: Lease) -> None:
        """Commits the start, runs the tool, and commits the outcome, whatever becomes of the caller meanwhile."""

        def under_lock(work: Callable[[Transaction], Call | None], tx: Transaction) -> Call | None:
            chats.lock(tx, call.chat)
            lease.check(tx)
            return work(tx)

        def start(approvals: int, tx: Transaction) -> Call | None:
            current = calls.get(tx, call.id)  # It may have been withdrawn or judged again meanwhile.
            may_start = current and current.state is CallState.READY and not lease.draining
            return self.gate.start(tx, current, approvals) if current and may_start else None

        def fail(why: str, tx: Transaction) -> None:
            if (current := calls.get(tx, call.id)) and current.state is CallState.READY:
                self.gate.settle(tx, current, CallState.FAILED, why)

        outcome: Commit
        try:
            approvals = await _check(tool, call, context_of(call, self.data_dir), policy)
            if call.preview:
                await self._check_preview(call)
            running = await self.store.persist(partial(under_lock, partial(start, approvals)))
        except LeaseLost:
            raise
        except Exception as error:
            outcome = partial(fail, self._fit(why_not(error, call)))
        else:
            if running is None:
                return
            outcome = await self._run(tool, running, lease)
        await self.store.persist(partial(under_lock, outcome))

    async def _run(self, tool: Tool, call: Call, lease: Lease) -> Commit:
        await lease.confirm()
        deadline = asyncio.timeout(tool.timeout)
        try:
            async with deadline:
                result = await tool.run(json.loads(call.arguments), context_of(call, self.data_dir))
            return self._settled(call, CallState.DONE, result)
        except ToolError as error:
            return self._settled(call, CallState.FAILED, str(error))
        except (Exception, SystemExit) as error:
            if deadline.expired():
                return partial(self._went_wrong, call, f"it timed out after {tool.timeout:g} s", None)
            log_tool_error(log, call.tool, error)
            retry_after = backoff(call.attempts + 1) if _is_passing(error) else None
            return partial(self._went_wrong, call, self._fit(f"{type(error).__name__}: {error}"), retry_after)

    def _settled(self, call: Call, state: CallState, result: str) -> Commit:
        return partial(self.gate.settle, call=call, state=state, result=self._fit(result))

    def _went_wrong(self, call: Call, what: str, retry_after: float | None, tx: Transaction) -> None:
        """The only way from `running` back to `ready`, and it is closed to a call that needed approval."""
        if not call.repeatable:
            self.gate.settle(tx, call, CallState.UNKNOWN, what)
        elif retry_after is None or call.attempts >= MOST_ATTEMPTS:
            self.gate.settle(tx, call, CallState.FAILED, what)
        else:
            calls.update(tx, call, replace(call, state=CallState.READY, due_at=tx.now + retry_after))

    def _fit(self, result: str) -> str:
        # Redacted before the cut, which could leave half a secret that no longer matches.
        result = self.redact(result)
        if len(result) <= LONGEST_RESULT:
            return result
        return f"{result[:LONGEST_RESULT]}\n[Cut: this is the first {LONGEST_RESULT} of {len(result)} characters.]"


async def _check(tool: Tool, call: Call, context: Context, policy: Policy) -> int:
    """Raises unless the tool still takes the arguments as they are. Returns how many admins it asks for now."""
    stored = json.loads(call.arguments)
    try:
        valid = tool.validate(stored)
    except ToolError as error:  # A date may have passed while the call waited.
        raise ToolError(f"the arguments are no longer valid: {error}") from None
    if valid | stored != valid:
        raise ToolError(TOOL_CHANGED)
    return await approvals_of(tool, valid, context, policy)


def _is_passing(error: BaseException | None) -> bool:
    """HTTP libraries each have their own errors, but raise them from the standard ones."""
    for _ in range(10):
        if isinstance(error, ConnectionError | TimeoutError | socket.gaierror):
            return True
        error = error and (error.__cause__ or error.__context__)
    return False
