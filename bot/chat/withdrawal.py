"""Ending turns early, and taking back the calls in them that have not started."""

from collections.abc import Collection

from bot.chat import endings
from bot.core.call import Call
from bot.core.outgoing import notice
from bot.core.records import Person, Turn
from bot.core.texts import words
from bot.core.titles import title_of
from bot.gate.gate import Gate
from bot.store import calls, chats, outbox, turns
from bot.store.base import Store, Transaction, TurnOutcome
from tools._host import Context, Tool, ToolError, built, tool

# Without this a model finds an unanswered request in the history, and carries it out after all.
_CANCELLED = "\n[This request was cancelled afterwards. Do not act on it.]"


def end_turns(tx: Transaction, gate: Gate, chat: str, ended: Collection[Turn], by: Person) -> list[Call]:
    """Close these turns, and withdraw their calls. Returns the calls that are left to finish."""
    ids = [turn.id for turn in ended if not turn.erases_files]
    for turn in ids:
        turns.close(tx, turn, TurnOutcome.STOPPED, _CANCELLED)
    endings.report_stopped(tx, [turn for turn in ended if not turn.erases_files], by)
    chats.wake(tx, chat)
    return gate.abandon(tx, [call for call in calls.unsettled(tx, chat) if call.origin.id in ids], by)


def withdraw_tool(store: Store, gate: Gate) -> Tool:
    @tool(trusted_result=True)
    async def withdraw_request(request_id: str, context: Context) -> str:
        """Take back a call that waits for approval, when the person no longer wants it."""

        def withdraw(tx: Transaction) -> None:
            chats.lock(tx, context.chat)
            waiting = [call for call in calls.waiting_for(tx, context.user) if call.chat == context.chat]
            call = next((call for call in waiting if call.id == request_id.strip()), None)
            if call is None:
                ids = ", ".join(f"{call.id} ({call.tool})" for call in waiting) or "none"
                raise ToolError(f"this person has no such waiting request here. Theirs are: {ids}")
            gate.withdraw(tx, call, by=call.origin.sender)
            language = call.origin.sender.language
            text = words(language).request_withdrawn.format(request=call.short_id, title=title_of(call, language))
            outbox.add(tx, call.origin.route, notice(text))  # The edit of its card notifies nobody.
            # The present turn answers the person. If the old one resumed, it might ask again.
            siblings = (other for other in calls.unsettled(tx, call.chat) if other.origin.id == call.origin.id)
            if not any(siblings):
                turns.close(tx, call.origin.id, TurnOutcome.STOPPED)

        await store.transact_retrying(withdraw)
        return "The request is withdrawn."

    return built(withdraw_request)
