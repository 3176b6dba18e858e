"""Taking a call's next step. This is the only place where a tool, its preview or its approval function is run."""

import asyncio
import contextlib
import hashlib
import json
import logging
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bot.core.call import Call, CallState, PendingEdit
from bot.core.logs import log_tool_error
from bot.core.retry import backoff
from bot.gate import edits, keys, notices
from bot.gate.gate import Ending, Gate
from bot.gate.judging import Checked
from bot.gate.states import may_be_sent_again
from bot.gate.steps import CallAction, CallStep
from bot.gate.validation import TOOL_CHANGED, approvals_of, context_of, means_the_same, validate, why_not
from bot.gate.whole_results import whole_result
from bot.policy.policy import Policy
from bot.store import calls, chats, requests
from bot.store.base import Commit, Store, T, Transaction
from bot.store.lease import Lease
from tools._host import OutcomeUnknown, ReportedError, RichResult, Tool, ToolError, TurnedAway

log = logging.getLogger(__name__)

MOST_CHECKS = 5
"""The most tries at a preview or at the check before a start, so that neither can kill the process for ever."""
MOST_REPEATABLE_TRIES = 3
RESEND_PAUSES = (2, 5, 15, 40)
"""Seconds before each further try of an idempotent call. Its turn waits meanwhile, so they are short."""
LONGEST_RESULT = 16_000
LONGEST_PREVIEW = 6000

SlowPart = Callable[[], Awaitable[Commit | None]]
"""What is done once a step's transaction is committed. It returns what is still to be recorded."""


@dataclass(frozen=True)
class Execution:
    """The steps of the loop that work on calls: previews, checks, runs and recovery."""

    store: Store
    gate: Gate
    data_dir: Path

    def take(self, tx: Transaction, step: CallStep, lease: Lease) -> SlowPart | None:
        """Claim a step in this transaction. Returns its slow part, or None if the step was over at once."""
        call = step.call
        match step.action:
            case CallAction.EXPIRE:
                self.gate.expire(tx, call)
                return None
            case CallAction.ESCALATE:
                self.gate.escalate(tx, call)
                return None
            case CallAction.REMIND:
                calls.update(tx, replace(call, due_at=0))
                notices.remind_approvers(tx, self.gate.policy(tx), call)
                return None
            case CallAction.GIVE_UP:
                self.gate.finish(tx, call, Ending.IN_DOUBT, "the program started it, and never said how it ended")
                return None
            case CallAction.PREVIEW:
                return partial(self._first_preview, call) if self._count_check(tx, call) else None
            case CallAction.CHECK_EDIT:
                return self._begin_edit(tx, call, call.pending_edit, lease) if call.pending_edit else None
            case CallAction.RUN:
                return self._begin(tx, call, lease)
            case CallAction.RECOVER:
                return self._recover(tx, call, lease)

    def _count_check(self, tx: Transaction, call: Call) -> bool:
        """Count a run of the tool's own checks before it begins. False if the call had to be dropped instead."""
        if call.checks >= MOST_CHECKS:
            self.gate.drop(tx, call, f"checking it was cut short {call.checks} times, so it did not run")
            return False
        return calls.update(tx, replace(call, checks=call.checks + 1))

    # Previews

    async def _first_preview(self, call: Call) -> Commit:
        try:
            return partial(self.gate.show_preview, call_id=call.id, preview=await self._preview(call))
        except (Exception, SystemExit) as error:
            return partial(
                self.gate.show_preview, call_id=call.id, preview="", failure=self._storable(why_not(error, call))
            )

    async def _preview(self, call: Call) -> str:
        tool = self._unchanged_tool(call)
        if not tool or not tool.preview:
            raise ToolError(TOOL_CHANGED)
        async with asyncio.timeout(tool.timeout):
            text = await tool.preview(json.loads(call.arguments), context_of(call, self.data_dir))
        text = self.gate.redact(text) or "-"
        if len(text) <= LONGEST_PREVIEW:
            return text
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]  # So that a change in the rest is noticed too.
        return f"{text[:LONGEST_PREVIEW]}\n[{len(text) - LONGEST_PREVIEW:,} more characters are not shown: {digest}]"

    async def _check_preview(self, call: Call) -> None:
        try:
            is_same = await self._preview(call) == call.preview
        except Exception as error:
            log.warning("The preview of %s failed before its start (%s)", call.tool, type(error).__name__)
            is_same = False
        if not is_same:
            raise ToolError("what the approvers were shown is no longer true, so the call did not run")

    # Edits

    def _begin_edit(self, tx: Transaction, call: Call, edit: PendingEdit, lease: Lease) -> SlowPart | None:
        """Claim the check of an edit. One that is cut short too often is dropped, and its call waits on."""
        if call.checks >= MOST_CHECKS:
            edits.refuse(self.gate, call.id, edit, f"checking it was cut short {call.checks} times", tx)
            return None
        calls.update(tx, replace(call, checks=call.checks + 1))
        return partial(self._check_edit, call, edit, self.gate.policy(tx), lease)

    async def _check_edit(self, old: Call, edit: PendingEdit, policy: Policy, lease: Lease) -> Commit | None:
        """Validate, judge and preview an edit, and carry it out. Returns the commit that refuses it, if any."""
        tool = self.gate.toolbox.find(old.tool)
        offered = {old.tool: tool} if tool else {}
        try:
            valid = await validate(
                old.origin, old.tool, edit.arguments, offered, policy, self.gate.redact, self.data_dir
            )
            new = edits.successor(old, edit, valid)
            if new.has_preview:
                with contextlib.suppress(edits.TrialPassed):
                    await self._commit(old, lease, partial(edits.try_out, self.gate, edit, new))
                new = await self._with_preview(new)
            await self._commit(old, lease, partial(edits.carry_out, self.gate, edit, new))
        except edits.EditRefused as refusal:
            return partial(edits.refuse, self.gate, old.id, edit, str(refusal))
        return None

    async def _with_preview(self, edited: Call) -> Call:
        try:
            return replace(edited, preview=await self._preview(edited))
        except (Exception, SystemExit) as error:
            raise edits.EditRefused(self._storable(why_not(error, edited))) from None

    # Starting

    def _begin(self, tx: Transaction, call: Call, lease: Lease) -> SlowPart | None:
        """Claim the run of a ready call. All but a harmless one is checked again before it starts."""
        tool = self._unchanged_tool(call)
        if tool is None:
            self.gate.drop(tx, call, TOOL_CHANGED)
            return None
        if keys.is_missing(tx, self.gate.policy(tx), call):
            self._await_key(tx, call)
            return None
        if call.is_harmless and not callable(tool.approvals):
            # Its start and its outcome can share the commits of whoever asked.
            running = self.gate.start(tx, call)
            return partial(self._run, tool, running, lease) if running else None
        if not self._count_check(tx, call):
            return None
        return partial(self._check_and_run, tool, call, self.gate.policy(tx), lease)

    def _await_key(self, tx: Transaction, call: Call) -> None:
        if keys.is_overdue(call, tx.now):
            self.gate.drop(tx, call, "no replica has its key any longer, so it did not run")
        else:
            calls.update(tx, replace(call, due_at=tx.now + keys.LOOK_EVERY))

    async def _check_and_run(self, tool: Tool, call: Call, policy: Policy, lease: Lease) -> None:
        try:
            checked = await self._check(tool, call, policy)
        except (Exception, SystemExit) as error:
            await self._commit(call, lease, partial(self._drop_if_ready, call.id, self._storable(why_not(error, call))))
            return
        if running := await self._commit(call, lease, partial(self._start_if_ready, call.id, checked, lease)):
            await self._run_and_record(tool, running, lease)

    async def _check(self, tool: Tool, call: Call, policy: Policy) -> Checked:
        """Raises unless the tool still takes the arguments as they are, and its preview still reads the same."""
        stored = json.loads(call.arguments)
        try:
            valid = tool.validate(stored)
        except ToolError as error:  # A date may have passed while the call waited.
            raise ToolError(f"the arguments are no longer valid: {error}") from None
        if valid | stored != valid:
            raise ToolError(TOOL_CHANGED)
        approvals = await approvals_of(tool, valid, context_of(call, self.data_dir), policy)
        if call.preview:
            await self._check_preview(call)
        return Checked(valid, approvals)

    def _start_if_ready(self, call_id: str, checked: Checked, lease: Lease, tx: Transaction) -> Call | None:
        """Start a call, unless it was withdrawn or judged again while it was checked."""
        call = calls.get(tx, call_id)
        return self.gate.start(tx, call, checked) if call and not lease.draining else None

    def _drop_if_ready(self, call_id: str, why: str, tx: Transaction) -> None:
        call = calls.get(tx, call_id)
        if call and call.state is CallState.READY:
            self.gate.drop(tx, call, why)

    def _unchanged_tool(self, call: Call) -> Tool | None:
        """The call's tool, unless it is gone or the arguments now mean something else to it."""
        tool = self.gate.toolbox.find(call.tool)
        return tool if tool and means_the_same(tool, call) else None

    # Running

    async def _run_and_record(self, tool: Tool, call: Call, lease: Lease) -> None:
        """Run the tool and commit its outcome here, whatever becomes of the chat's worker meanwhile."""
        await self._commit(call, lease, await self._run(tool, call, lease))

    async def _run(self, tool: Tool, call: Call, lease: Lease) -> Commit:
        """Run the tool once. Returns the commit that records how the try ended."""
        await lease.confirm()
        deadline = asyncio.timeout(tool.timeout)
        try:
            async with deadline:
                result = await tool.run(json.loads(call.arguments), context_of(call, self.data_dir))
            return self._ended(call, Ending.SUCCEEDED, result)
        except ToolError as error:
            if isinstance(error, TurnedAway) and call.idempotent and call.attempts > 1:
                # It says nothing of the earlier try, whose answer a later one may still get.
                return partial(self._after_bad_try, call, self._storable(str(error)), True)
            return self._ended(call, Ending.HAD_NO_EFFECT, _message_of(error))
        except OutcomeUnknown as error:
            # Most tools of an MCP server only read. Where nobody asked for a record, its errors are just errors.
            is_plain_error = isinstance(error, ReportedError) and not call.audited
            ending = Ending.HAD_NO_EFFECT if is_plain_error else Ending.IN_DOUBT
            return self._ended(call, ending, _message_of(error))
        except (Exception, SystemExit) as error:
            if deadline.expired():
                return partial(self._after_bad_try, call, f"it timed out after {tool.timeout:g} s", False)
            log_tool_error(log, call.tool, error)
            what = self._storable(f"{type(error).__name__}: {error}")
            return partial(self._after_bad_try, call, what, _is_transient(error))

    def _ended(self, call: Call, ending: Ending, result: str) -> Commit:
        """The commit that records a tool's own answer, be it a result or an error."""
        text = self._storable(result)
        whole = whole_result(call, result, text, self.gate.redact)

        def finish(tx: Transaction) -> None:
            if self.gate.finish(tx, call, ending, text) and whole:
                requests.keep_whole_result(tx, call.id, whole)

        return finish

    # Trying again

    def _after_bad_try(self, call: Call, what: str, is_transient: bool, tx: Transaction) -> None:
        """Try a call again later, or end it in doubt, after a try that left its outcome open.

        An idempotent call is tried again after any such end, and a repeatable one after a fault that may pass.
        """
        if call.idempotent and may_be_sent_again(tx, self.gate.policy(tx), call):
            self.gate.try_later(tx, call, what, RESEND_PAUSES[call.attempts - 1])
        elif call.repeatable and is_transient and call.attempts < MOST_REPEATABLE_TRIES:
            self.gate.try_later(tx, call, what, backoff(call.attempts + 1))
        else:
            self.gate.finish(tx, call, Ending.IN_DOUBT, what)

    def _recover(self, tx: Transaction, call: Call, lease: Lease) -> SlowPart | None:
        """Deal with a running call that nobody is running: start it afresh, send it again, or end it in doubt."""
        what = call.result or "the bot was interrupted while it ran"
        if call.is_harmless and call.attempts < MOST_REPEATABLE_TRIES:
            self.gate.try_later(tx, call, what, seconds=0)
            return None
        tool = self._unchanged_tool(call)
        if tool and _is_safe_to_send_again(tool, call) and (again := self.gate.send_again(tx, call, what)):
            return partial(self._run_and_record, tool, again, lease)
        self.gate.finish(tx, call, Ending.IN_DOUBT, what)
        return None

    async def _commit(self, call: Call, lease: Lease, work: Callable[[Transaction], T]) -> T:
        """Do some work in a transaction, under the lock of the call's chat and under our lease."""

        def under_lock(tx: Transaction) -> T:
            chats.lock(tx, call.chat)
            lease.check(tx)
            return work(tx)

        return await self.store.transact_retrying(under_lock)

    def _storable(self, result: str) -> str:
        """A result as it may be stored. It is redacted before the cut, which could leave half a secret."""
        result = self.gate.redact(result)
        if len(result) <= LONGEST_RESULT:
            return result
        return f"{result[:LONGEST_RESULT]}\n[Cut: this is the first {LONGEST_RESULT} of {len(result)} characters.]"


def _message_of(error: Exception) -> str:
    """An error's text. `str` would drop the whole result that an MCP server's error comes with."""
    return next((each for each in error.args if isinstance(each, RichResult)), str(error))


def _is_safe_to_send_again(tool: Tool, call: Call) -> bool:
    """Whether the tool allowed another try at the start and still does, as it may have been changed since."""
    if call.idempotent and tool.idempotent:
        return True
    return call.repeatable and tool.repeatable and call.attempts < MOST_REPEATABLE_TRIES


def _is_transient(error: BaseException | None) -> bool:
    """Whether a network fault caused it. HTTP libraries raise their own errors from the standard ones."""
    for _ in range(10):
        if isinstance(error, ConnectionError | TimeoutError | socket.gaierror):
            return True
        error = error and (error.__cause__ or error.__context__)
    return False
