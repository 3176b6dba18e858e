"""Starting from a copy of the store. What was unfinished in it may have been finished since, so none of it goes on."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.chat.reminders import schedules
from bot.core.outgoing import notice
from bot.core.records import CallState, Route
from bot.core.settings.chat import ChatSettings
from bot.core.texts import English, choose_language, words
from bot.core.timezones import local_time
from bot.gate import cards, grants
from bot.gate.gate import Gate
from bot.store import audit, calls, chats, copies, outbox, people, turns
from bot.store import policy as stored_policy
from bot.store.base import Transaction

log = logging.getLogger(__name__)
# Without this a model finds an unanswered request in the history, and carries it out again.
_NOTE = "\n[The bot was then restored from a backup. This request may have been dealt with. Do not act on it.]"


@dataclass(frozen=True)
class Restore:
    gate: Gate
    settings: ChatSettings

    def review(self, tx: Transaction) -> None:
        """Does nothing unless the store is marked as a copy."""
        marks = copies.take_marks(tx)
        if not marks:
            return
        copied_at = min(filter(None, marks), default=None)
        unfinished = copies.unfinished_chats(tx)
        for chat in unfinished:
            chats.lock(tx, chat)
        unsent = copies.empty_outbox(tx)
        schedules.pause_all(tx)
        open_turns = [turn for chat in unfinished for turn in turns.open_in(tx, chat)]
        when = copied_at and datetime.fromtimestamp(copied_at, UTC).isoformat(timespec="seconds")
        audit.record_other(tx, "restored", copied_at=when, open_turns=len(open_turns), unsent_messages=len(unsent))
        readers = {route.chat: (route, self._language(tx, route)) for route in unsent}
        readers |= {turn.chat: (turn.route, turn.sender.language) for turn in open_turns}
        for route, language in readers.values():
            say = words(language)
            outbox.add(tx, route, notice(say.restored_to_chat.format(time=self._time(copied_at, say))))
        cards.tell_admins(
            tx, self.gate.policy(tx), lambda say: say.restored_to_admin.format(time=self._time(copied_at, say))
        )
        for grant in stored_policy.grants(tx):  # It may have been revoked since.
            grants.end(tx, grant, "the store was restored")
        for turn in open_turns:
            turns.close(tx, turn.id, "stopped", _NOTE)
        for chat in unfinished:
            self._settle_calls(tx, chat)
        log.warning("The store was restored from a copy. Closing the unfinished work of %d chats", len(unfinished))

    def _settle_calls(self, tx: Transaction, chat: str) -> None:
        for call in calls.unsettled(tx, chat):
            why = words(call.origin.sender.language).restored_call
            # Access is granted in the store alone, so a grant made since was undone with it.
            undone = call.origin.kind == "access" and call.state is not CallState.RUNNING
            self.gate.settle(tx, call, CallState.FAILED if call.repeatable or undone else CallState.UNKNOWN, why)
        chats.wake(tx, chat)

    def _language(self, tx: Transaction, route: Route) -> str:
        return choose_language(self.settings.bot_language, people.language_of(tx, f"{route.platform}:{route.room}"))

    def _time(self, moment: float | None, say: English) -> str:
        return local_time(moment, self.settings.bot_timezone) if moment else say.unknown_time
