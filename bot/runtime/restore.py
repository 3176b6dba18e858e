"""Starting from a copy of the store. What was unfinished in it may have been finished since, so none of it goes on."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from bot.chat import access
from bot.chat.reminders import schedules
from bot.core.outgoing import notice
from bot.core.records import Route
from bot.core.texts import English, choose_language, words
from bot.core.timezones import local_time
from bot.gate import cards, grants, notices, second_factor
from bot.gate.gate import Gate
from bot.settings.chat import ChatSettings
from bot.store import audit, calls, chats, copies, outbox, people, turns
from bot.store import policy as stored_policy
from bot.store.base import DirectoryStale, Transaction, TurnOutcome

log = logging.getLogger(__name__)
# Without this a model finds an unanswered request in the history, and carries it out again.
_RESTORED_NOTE = "\n[The bot was then restored from a backup. This request may have been dealt with. Do not act on it.]"


@dataclass(frozen=True)
class Restore:
    """Notices that the store is a copy, closes its unfinished work, and tells the people concerned."""

    gate: Gate
    settings: ChatSettings
    platforms: Collection[str]

    def review(self, tx: Transaction) -> None:
        """Deal with a store that is marked as a copy, and with turns that may be in a copy that has no mark."""
        if marks := copies.take_marks(tx):
            self._close_copy(tx, copied_at=min(filter(None, marks), default=None))
        for platform in self.platforms:
            copies.note_bot_runs(tx, platform)

    def _close_copy(self, tx: Transaction, copied_at: float | None) -> None:
        tx.facts.append(DirectoryStale())  # Anyone may have joined or left since the copy was made.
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
        policy = self.gate.policy(tx)
        notices.tell_admins(tx, policy, lambda say: say.restored_to_admin.format(time=self._time(copied_at, say)))
        self._take_back_permissions(tx)
        for turn in open_turns:
            turns.close(tx, turn.id, TurnOutcome.STOPPED, _RESTORED_NOTE)
        for chat in unfinished:
            self._close_calls(tx, chat)
        for call in calls.unresolved(tx):
            cards.invite(tx, policy, call)
        log.warning("The store was restored from a copy. Closing the unfinished work of %d chats", len(unfinished))

    def _take_back_permissions(self, tx: Transaction) -> None:
        """Any grant, enrolment or access may have been revoked since the copy was made."""
        for grant in stored_policy.grants(tx):
            grants.end(tx, grant, "the store was restored")
        second_factor.after_restore(tx, self.gate.policy(tx))
        people.suspend_granted(tx)
        if people.suspended(tx):
            notices.tell_admins(tx, self.gate.policy(tx), partial(access.list_to_confirm, tx))

    def _close_calls(self, tx: Transaction, chat: str) -> None:
        for call in calls.unsettled(tx, chat):
            self.gate.close_restored(tx, call, words(call.origin.sender.language).restored_call)
        chats.wake(tx, chat)

    def _language(self, tx: Transaction, route: Route) -> str:
        return choose_language(self.settings.bot_language, people.language_of(tx, f"{route.platform}:{route.room}"))

    def _time(self, moment: float | None, say: English) -> str:
        return local_time(moment, self.settings.bot_timezone) if moment else say.unknown_time
