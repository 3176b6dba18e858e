"""`/model`: switching a chat among the models that BOT_MODELS lists."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.outgoing import Button, Notice, Verb, notice
from bot.core.records import Person, Route
from bot.core.texts import words
from bot.gate.gate import Gate
from bot.platforms.base import Message, Press
from bot.store import chats, outbox
from bot.store.base import Transaction

_LONGEST_LABEL = 60


@dataclass(frozen=True)
class ModelChoice:
    """The /model command and its buttons."""

    gate: Gate
    names: Sequence[str]
    """The default comes first."""

    def command(self, tx: Transaction, message: Message) -> list[Notice]:
        say = words(message.sender.language)
        wanted = message.text.strip().lower()
        if len(self.names) < 2:
            return [notice(say.one_model)]
        if name := next((name for name in self.names if name.lower() == wanted), None):
            return [self._switch(tx, message.route, message.sender, name)]
        chosen = chats.model(tx, chats.lock(tx, message.route.chat))
        current = chosen if chosen in self.names else self.names[0]
        text = say.models.format(model=current, models="\n".join(self.names))
        buttons = [
            Button(name[-_LONGEST_LABEL:], Verb.CHOOSE_MODEL.on(_key(name))) for name in self.names if name != current
        ]
        return [notice(f"{say.no_such_model} {text}" if wanted else text, *buttons)]

    def take_press(self, tx: Transaction, press: Press, key: str) -> str:
        say = words(press.sender.language)
        if not self.gate.admits(tx, press.sender.account, press.route):
            return say.stranger.format(account=press.sender.account)
        if name := next((name for name in self.names if _key(name) == key), None):
            outbox.add(tx, press.route, self._switch(tx, press.route, press.sender, name))
            return ""
        return say.no_such_model

    def _switch(self, tx: Transaction, route: Route, person: Person, name: str) -> Notice:
        chats.set_model(tx, chats.lock(tx, route.chat).id, name)
        return notice(words(person.language).model_switched.format(model=name))


def _key(name: str) -> str:
    """What stands for a model in a button.

    A name may be too long for a button's data, and its place in the list may change.
    """
    return hashlib.sha256(name.encode()).hexdigest()[:16]
