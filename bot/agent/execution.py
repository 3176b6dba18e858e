"""Running one call, and judging what its failure means."""

import asyncio
import json
import logging
import socket
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bot.agent.activity import Activity, Commit
from bot.agent.toolbox import Toolbox
from bot.agent.validation import fingerprint
from bot.chat.approvals import Approvals
from bot.core.folders import chat_folder
from bot.core.records import Call, CallState
from bot.core.redaction import Redactor
from bot.store import calls
from bot.store.base import Transaction
from bot.store.lease import Lease
from tools._host import Context, Tool, ToolError

log = logging.getLogger(__name__)
MOST_ATTEMPTS = 3
LONGEST_RESULT = 16_000


@dataclass(frozen=True)
class Execution:
    toolbox: Toolbox
    approvals: Approvals
    redact: Redactor
    data_dir: Path

    def begin(self, tx: Transaction, call: Call, lease: Lease) -> Activity | None:
        tool = self.toolbox.find(call.tool)
        if tool is None or fingerprint(tool) != call.fingerprint:
            self.approvals.settle(
                tx, call, CallState.FAILED, "the tool was removed or changed, so the call did not run"
            )
            return None
        running = self.approvals.start(tx, call)
        if running is None:
            return None
        perform = partial(self._run, tool, running, lease)
        return Activity(call.id, call.turn, perform, tool=call.tool, must_finish=not call.repeatable)

    def recover(self, tx: Transaction, call: Call) -> None:
        self._went_wrong(call, "the bot was interrupted while it ran", retry_after=0, tx=tx)

    async def _run(self, tool: Tool, call: Call, lease: Lease) -> Commit:
        folder = chat_folder(self.data_dir, call.chat)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            return self._settled(call, CallState.FAILED, f"the chat's folder cannot be made ({error.strerror})")
        context = Context(user=call.requester, chat=call.chat, folder=folder, call_id=call.id)
        await lease.confirm()
        deadline = asyncio.timeout(tool.timeout)
        try:
            async with deadline:
                return self._settled(call, CallState.DONE, await tool.run(json.loads(call.arguments), context))
        except ToolError as error:
            return self._settled(call, CallState.FAILED, str(error))
        except (Exception, SystemExit) as error:
            if deadline.expired():
                return partial(self._went_wrong, call, f"it timed out after {tool.timeout:g} s", None)
            log.warning("%s raised %s", call.tool, type(error).__name__, exc_info=log.isEnabledFor(logging.DEBUG))
            retry_after = 2 ** (call.attempts - 1) if _is_passing(error) else None
            return partial(self._went_wrong, call, self._fit(f"{type(error).__name__}: {error}"), retry_after)

    def _settled(self, call: Call, state: CallState, result: str) -> Commit:
        return partial(self.approvals.settle, call=call, state=state, result=self._fit(result))

    def _went_wrong(self, call: Call, what: str, retry_after: float | None, tx: Transaction) -> None:
        if not call.repeatable:
            self.approvals.settle(tx, call, CallState.UNKNOWN, what)
        elif retry_after is None or call.attempts >= MOST_ATTEMPTS:
            self.approvals.settle(tx, call, CallState.FAILED, what)
        else:
            calls.update(tx, call, replace(call, state=CallState.READY, due_at=tx.now + retry_after))

    def _fit(self, result: str) -> str:
        # Redacted first, as the cut could leave half a secret that no longer matches.
        result = self.redact(result)
        if len(result) <= LONGEST_RESULT:
            return result
        return f"{result[:LONGEST_RESULT]}\n[Cut: this is the first {LONGEST_RESULT} of {len(result)} characters.]"


def _is_passing(error: BaseException | None) -> bool:
    """HTTP libraries each have their own errors, but raise them from the standard ones."""
    for _ in range(10):
        if isinstance(error, ConnectionError | TimeoutError | socket.gaierror):
            return True
        error = error and (error.__cause__ or error.__context__)
    return False
