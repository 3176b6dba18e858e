"""Where every event enters: one transaction stores it, and only then is the platform told that we have it."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar, assert_never

from bot.chat import access, codes, joiners_and_leavers, questions, replies
from bot.chat.commands import NAMES, Commands
from bot.chat.strangers import Strangers
from bot.core.forms import Form, Reaction
from bot.core.outgoing import Outgoing, Part, Prompt, ReplyWanted, Verb, notice
from bot.core.records import Person, Route, route_to
from bot.core.texts import choose_language, words
from bot.gate.gate import Gate
from bot.platforms.base import DirectoryChange, Event, Message, Move, Press, Quote, Submission
from bot.store import chats, outbox, people, seen
from bot.store.base import Store, StoreUnavailable, Transaction

log = logging.getLogger(__name__)

Sent = TypeVar("Sent", Message, Press, Submission)
Written = TypeVar("Written", Message, Quote)
_QueuedEvent = tuple[Event, asyncio.Future[Reaction]]

_MOST_IN_BURST = 100
"""Events of one chat that share a transaction."""
_MOST_UNSENT = 50
"""Past this many unsent messages to a chat, a flood gets no more notices and lists there."""
_QUESTION_COMMANDS = ("", "ask", "use")
"""The empty one is a message without a command."""
_ALWAYS_OBEYED = (*_QUESTION_COMMANDS, "stop", "reset", "forget")


@dataclass(frozen=True)
class _ChatQueue:
    """A chat's events that are not stored yet, and the task that stores them."""

    events: list[_QueuedEvent]
    task: asyncio.Task[None]


class Intake:
    """Takes in the messages and presses of all platforms. A chat's waiting events are stored as one *burst*."""

    def __init__(self, store: Store, gate: Gate, commands: Commands, language: str) -> None:
        self._store = store
        self._gate = gate
        self._commands = commands
        self._language = language
        self._queues: dict[str, _ChatQueue] = {}
        self._strangers = Strangers(store, gate)

    async def receive(self, event: Event) -> Reaction:
        """Store an event. Returns what to show at once to whoever pressed a button or submitted a form.

        Chats are stored side by side, and each chat's events in the order of these calls.
        """
        chat = event.route.chat
        stored = asyncio.get_running_loop().create_future()
        if chat not in self._queues:
            self._queues[chat] = _ChatQueue([], asyncio.create_task(self._drain(chat)))
        self._queues[chat].events.append((event, stored))
        answer: Reaction = await stored
        return answer

    async def _drain(self, chat: str) -> None:
        queue = self._queues[chat].events
        try:
            while burst := queue[:_MOST_IN_BURST]:
                answers = await self._store_burst([event for event, _ in burst])
                del queue[: len(burst)]
                for (_, stored), answer in zip(burst, answers, strict=True):
                    if not stored.cancelled():
                        stored.set_result(answer)
        except Exception as error:
            for _, stored in queue:
                if not stored.cancelled():
                    stored.set_exception(error)
        finally:
            del self._queues[chat]

    async def _store_burst(self, events: list[Event]) -> list[Reaction]:
        """Store events in one transaction. If that fails, store them one by one, to find the one at fault."""
        try:
            if await self._strangers.can_ignore(events):
                return [""] * len(events)
            return await self._store.transact(partial(self._take_all, events))
        except StoreUnavailable:
            raise
        except Exception:
            if len(events) > 1:
                return [answer for event in events for answer in await self._store_burst([event])]
            # Delivered again it would fail again, and hold up everything behind it.
            log.exception("An event in %s could not be handled", events[0].route.chat)
            return [await self._store.transact(partial(self._apologise, events[0]))]

    def _take_all(self, events: list[Event], tx: Transaction) -> list[Reaction]:
        turned_away: set[str] = set()
        return [self._take(tx, event, turned_away) for event in events]

    def _take(self, tx: Transaction, event: Event, turned_away: set[str]) -> Reaction:
        """Act on one event.

        One notice answers all the questions in a burst from someone who is a stranger, or has too many open.
        """
        match event:
            case Message(sender=Person(account=account)):
                if account not in turned_away or event.command not in _QUESTION_COMMANDS or event.quote:
                    turned_away.discard(account)
                    if not self._take_message(tx, self._cleaned(self._with_route_and_sender(tx, event))):
                        turned_away.add(account)
            case Press():
                return self._take_press(tx, self._with_route_and_sender(tx, event))
            case Submission():
                return self._take_submission(tx, self._with_route_and_sender(tx, event))
            case DirectoryChange():
                joiners_and_leavers.take_event(tx, self._gate, event)
            case Move():
                chats.note_move(tx, event.route, event.former_room)
            case _:
                assert_never(event)
        return ""

    def _take_message(self, tx: Transaction, message: Message) -> bool:
        """Take a message as a code, a reply to a card, a command or a question. False if its sender is turned away."""
        route = message.route
        account = message.sender.account
        if code := codes.read(tx, self._gate, message):
            if _is_new(tx, message):
                _say(tx, route, codes.take(tx, self._gate, code, message))
            return True
        reply = replies.read(tx, self._gate, message, self._commands.platforms[route.platform])
        if not (_is_for_us(message) or reply or questions.turn_being_gathered(tx, message)):
            return True
        if not reply and not self._gate.admits(tx, account, route):
            self._refuse(tx, message)
            return False
        # Only now: on Slack, a copy that was ignored must not hide the one that addresses us.
        if not _is_new(tx, message):
            return True
        if reply:
            _say(tx, route, replies.take(tx, self._gate, reply, message))
            return True
        chats.lock(tx, route.chat)
        people.meet(tx, message.sender)
        if turn := questions.turn_being_gathered(tx, message):
            questions.extend(tx, turn, message)
        elif message.command in _QUESTION_COMMANDS and (too_many_notice := questions.too_many_notice(tx, message)):
            _say(tx, route, [too_many_notice])
            return False
        elif message.command in _ALWAYS_OBEYED or outbox.depth(tx, route.chat, route.asker) < _MOST_UNSENT:
            _say(tx, route, self._commands.run(tx, message))
        return True

    def _refuse(self, tx: Transaction, message: Message) -> None:
        """Tell a stranger that they may not use the bot. Most of a flood writes nothing to the store."""
        route = message.route
        if not self._strangers.may_be_told(tx.now) or not _is_new(tx, message):
            return
        # In a group, each refusal would hold up the members' answers.
        if route.private or seen.first_time(tx, f"refused:{route.chat}:{message.sender.account}:{tx.now // 3600}"):
            self._strangers.note_refusal(tx.now)
            _say(tx, route, [access.refusal(tx, self._gate, message)])

    def _take_press(self, tx: Transaction, press: Press) -> Reaction:
        if not seen.first_time(tx, f"{press.route.platform}:press:{press.id}"):
            return ""
        name, _, subject = self._gate.redact(press.data).partition(":")
        try:
            verb = Verb(name)
        except ValueError:
            return words(press.sender.language).no_such_request
        reaction = self._commands.press(tx, press, verb, subject)
        if isinstance(reaction, Form) and not self._commands.platforms[press.route.platform].forms:
            _ask_for_reply(tx, press, reaction)
            is_elsewhere = reaction.is_private and not press.route.private
            return words(press.sender.language).asked_in_private if is_elsewhere else ""
        return reaction

    def _take_submission(self, tx: Transaction, submission: Submission) -> Reaction:
        if not seen.first_time(tx, f"{submission.route.platform}:submission:{submission.id}"):
            return ""
        name, _, subject = self._gate.redact(submission.data).partition(":")
        values = {field: self._gate.redact(value) for field, value in submission.values.items()}
        return self._commands.submit(tx, replace(submission, values=values), Verb(name), subject)

    def _with_route_and_sender(self, tx: Transaction, event: Sent) -> Sent:
        """The event with its route and sender as they are stored: redacted, and in a language that we speak."""
        route = chats.with_first_room(tx, event.route)
        route = replace(route, title=self._gate.redact(route.title), asker=event.sender.account)
        return replace(event, route=route, sender=self._person(event.sender))

    def _person(self, sender: Person) -> Person:
        return Person(sender.account, self._gate.redact(sender.name), choose_language(self._language, sender.language))

    def _cleaned(self, message: Message) -> Message:
        """The message with its secrets redacted, and an anonymous sender replaced by the room."""
        sender, route = message.sender, message.route
        if message.anonymous:
            # All such senders share one fake account, so they get the rights of the room and no more.
            sender = replace(sender, account=f"{route.platform}:{route.room}")
            route = replace(route, asker="")
        return replace(
            self._redacted(message),
            route=route,
            sender=sender,
            own_words=message.own_words and self._gate.redact(message.own_words),
            quote=message.quote and self._quoted(message.quote),
            context=tuple(map(self._quoted, message.context)),
        )

    def _quoted(self, quote: Quote) -> Quote:
        return replace(self._redacted(quote), author=self._gate.redact(quote.author))

    def _redacted(self, written: Written) -> Written:
        files = tuple(replace(file, name=self._gate.redact(file.name)) for file in written.attachments)
        return replace(written, text=self._gate.redact(written.text), attachments=files)

    def _apologise(self, event: Event, tx: Transaction) -> str:
        if isinstance(event, Move | DirectoryChange):
            return ""
        apology = words(self._person(event.sender).language).internal_error
        if isinstance(event, Message) and event.addressed:
            _say(tx, replace(event.route, title=""), [notice(apology)])
        return apology


def _is_for_us(message: Message) -> bool:
    """Whether the bot should act on this message.

    In a group, a command that we do not know is probably another bot's.
    """
    return message.addressed and (message.route.private or message.command in ("", *NAMES))


def _is_new(tx: Transaction, message: Message) -> bool:
    """Note the message as seen. False if it is a redelivery."""
    return seen.first_time(tx, f"{message.route.platform}:{message.id}")


def _ask_for_reply(tx: Transaction, press: Press, form: Form) -> None:
    route = route_to(press.sender.account) if form.is_private and not press.route.private else press.route
    if outbox.depth(tx, route.chat, route.asker) < _MOST_UNSENT:
        part = Part(form.prompt, reply_wanted=ReplyWanted(press.sender, form.placeholder))
        outbox.add(tx, route, Prompt(part, form.data))


def _say(tx: Transaction, route: Route, notices: Sequence[Outgoing]) -> None:
    if notices and outbox.depth(tx, route.chat, route.asker) < _MOST_UNSENT:
        for body in notices:
            outbox.add(tx, route, body)
