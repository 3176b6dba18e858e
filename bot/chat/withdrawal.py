"""Ending turns early, and taking back the calls in them that have not started."""

from collections.abc import Collection

from bot.chat.approvals import Approvals
from bot.core.records import Call, CallState, Person, Turn
from bot.store import calls, chats, turns
from bot.store.base import Store, Transaction, TurnEnded
from tools._host import Context, Tool, ToolError, built, tool

# Without this a model finds an unanswered request in the history, and carries it out after all.
_CANCELLED = "\n[This request was cancelled afterwards. Do not act on it.]"


def end_turns(tx: Transaction, approvals: Approvals, chat: str, ended: Collection[Turn], by: Person) -> list[Call]:
    """Returns the calls that are left to finish, because cutting them short could leave their effect half made."""
    ids = {turn.id for turn in ended}
    for turn in ended:
        turns.close(tx, turn.id, _CANCELLED)
        tx.facts.append(TurnEnded(turn.id, "stopped"))
    left = []
    for call in calls.unsettled(tx, chat):
        if call.turn not in ids:
            continue
        if call.state is CallState.RUNNING and not call.repeatable:
            left.append(call)
        else:
            approvals.settle(tx, call, CallState.WITHDRAWN, by=by)
    chats.wake(tx, chat)
    return left


def withdraw_tool(store: Store, approvals: Approvals) -> Tool:
    @tool
    async def withdraw_request(request_id: str, context: Context) -> str:
        """Take back a call that waits for approval, when the person no longer wants it."""

        def withdraw(tx: Transaction) -> None:
            chats.lock(tx, context.chat)
            waiting = [call for call in calls.waiting_for(tx, context.user) if call.chat == context.chat]
            call = next((call for call in waiting if call.id == request_id.strip()), None)
            if call is None:
                ids = ", ".join(f"{call.id} ({call.tool})" for call in waiting) or "none"
                raise ToolError(f"this person has no such waiting request here. Theirs are: {ids}")
            turn = turns.get(tx, call.turn)
            approvals.settle(tx, call, CallState.WITHDRAWN, by=turn.sender)
            # The present turn answers the person. If the old one resumed, it might ask again.
            if not any(other.turn == turn.id for other in calls.unsettled(tx, turn.chat)):
                turns.close(tx, turn.id)
                tx.facts.append(TurnEnded(turn.id, "stopped"))

        await store.persist(withdraw)
        return "The request is withdrawn."

    return built(withdraw_request)
