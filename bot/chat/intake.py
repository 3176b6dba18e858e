"""Where every event enters: one transaction stores it, and only then is the platform told that we have it."""

import logging
from dataclasses import dataclass, replace
from typing import TypeVar, assert_never

from bot.chat import questions
from bot.chat.access import Access
from bot.chat.commands import NAMES, Commands
from bot.chat.decisions import VERBS, Decisions
from bot.core.outgoing import Notice, notice
from bot.core.records import Person, Route
from bot.core.redaction import Redactor
from bot.core.texts import choose_language, words
from bot.platforms.base import Event, Message, Move, Press, Quote
from bot.store import chats, outbox, people, seen
from bot.store.base import Store, StoreUnavailable, Transaction

log = logging.getLogger(__name__)
Sent = TypeVar("Sent", Message, Press)
Written = TypeVar("Written", Message, Quote)

_MOST_UNSENT = 50
"""Past this many unsent messages to a chat, a flood gets no more notices and lists there."""
_ALWAYS_OBEYED = ("", "ask", "use", "stop", "reset", "forget")


@dataclass(frozen=True)
class Intake:
    store: Store
    access: Access
    commands: Commands
    decisions: Decisions
    redact: Redactor
    language: str

    async def receive(self, event: Event) -> str:
        try:
            return await self.store.transact(lambda tx: self._take(tx, event))
        except StoreUnavailable:
            raise
        except Exception:
            # Delivered again it would fail again, and hold up everything behind it.
            log.exception("An event in %s could not be handled", event.route.chat)
            return await self.store.transact(lambda tx: self._apologise(tx, event))

    def _take(self, tx: Transaction, event: Event) -> str:
        match event:
            case Message():
                self._take_message(tx, self._cleaned(self._located(tx, event)))
            case Press():
                return self._take_press(tx, self._located(tx, event))
            case Move():
                chats.note_move(tx, event.route, event.former_room)
            case _:
                assert_never(event)
        return ""

    def _take_message(self, tx: Transaction, message: Message) -> None:
        route = message.route
        denied = self.decisions.denied_by(tx, message)
        if not (_is_for_us(message) or denied or questions.unfinished(tx, message)):
            return
        # Only now: on Slack, a copy that was ignored must not hide the one that addresses us.
        if not seen.first_time(tx, f"{route.platform}:{message.id}"):
            return
        if denied:
            _say(tx, route, [notice(self.decisions.decide(tx, "deny", denied.id, message.sender, message.text))])
        elif not self.access.allows(tx, message.sender.account, route):
            # In a group, each refusal would hold up the members' answers.
            if route.private or seen.first_time(tx, f"refused:{route.chat}:{message.sender.account}:{tx.now // 3600}"):
                _say(tx, route, [self.access.refusal(tx, message)])
        else:
            chats.lock(tx, route.chat)
            people.meet(tx, message.sender)
            if turn := questions.unfinished(tx, message):
                questions.extend(tx, turn, message)
            elif message.command in _ALWAYS_OBEYED or outbox.depth(tx, route.chat) < _MOST_UNSENT:
                _say(tx, route, self.commands.run(tx, message))

    def _take_press(self, tx: Transaction, press: Press) -> str:
        if not seen.first_time(tx, f"{press.route.platform}:press:{press.id}"):
            return ""
        verb, _, subject = self.redact(press.data).partition(":")
        if verb in VERBS:
            return self.decisions.decide(tx, verb, subject, press.sender)
        if verb == "access":
            return self.access.request(tx, press)
        if verb == "revoke":
            return self.access.revoke(tx, press, subject)
        return words(press.sender.language).no_such_request

    def _located(self, tx: Transaction, event: Sent) -> Sent:
        route = replace(chats.with_first_room(tx, event.route), title=self.redact(event.route.title))
        return replace(event, route=route, sender=self._person(event.sender))

    def _person(self, sender: Person) -> Person:
        return Person(sender.account, self.redact(sender.name), choose_language(self.language, sender.language))

    def _cleaned(self, message: Message) -> Message:
        sender, route, quote = message.sender, message.route, message.quote
        if message.anonymous:
            # All such senders share one fake account, so they get the rights of the room and no more.
            sender = replace(sender, account=f"{route.platform}:{route.room}")
        return replace(
            self._redacted(message),
            sender=sender,
            own_words=message.own_words and self.redact(message.own_words),
            quote=quote and self._quoted(quote),
            context=tuple(map(self._quoted, message.context)),
        )

    def _quoted(self, quote: Quote) -> Quote:
        return replace(self._redacted(quote), author=self.redact(quote.author))

    def _redacted(self, written: Written) -> Written:
        files = tuple(replace(file, name=self.redact(file.name)) for file in written.attachments)
        return replace(written, text=self.redact(written.text), attachments=files)

    def _apologise(self, tx: Transaction, event: Event) -> str:
        if isinstance(event, Move):
            return ""
        apology = words(self._person(event.sender).language).internal_error
        if isinstance(event, Message) and event.addressed:
            _say(tx, replace(event.route, title=""), [notice(apology)])
        return apology


def _is_for_us(message: Message) -> bool:
    """In a group, a command that we do not know is probably another bot's."""
    return message.addressed and (message.route.private or message.command in ("", *NAMES))


def _say(tx: Transaction, route: Route, notices: list[Notice]) -> None:
    if notices and outbox.depth(tx, route.chat) < _MOST_UNSENT:
        for body in notices:
            outbox.add(tx, route, body)
