"""What the model had read when it proposed a call. The gate's guard decides what follows from that."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from bot.agent import links
from bot.agent.conversation import Background, Conversation
from bot.core.records import Call, Chat, Json, Turn
from bot.core.verdicts import Exposure
from bot.gate.gate import Gate
from bot.policy import guard
from bot.store import chats, turns
from bot.store.base import Transaction

_MODEL = "(model)"


def is_exposed(tx: Transaction, gate: Gate, chat: Chat, turn: Turn, background: Background) -> bool:
    """Whether the model has read outside text in this chat: anything that the turn's sender did not write.

    A yes is stored, because outside text lives on in summaries and in the model's own replies.
    """
    if chat.exposed:
        return True
    policy = gate.policy(tx)
    person = policy.accounts_of(turn.sender.account)
    exposed = background.outside_text or any(
        account not in person or outside_text or (tool and not policy.trusts_result(tool, gate.toolbox.find(tool)))
        for account, outside_text, tool in turns.speakers_and_tools(tx, chat.id)
    )
    if exposed:
        chats.expose(tx, chat.id)
    return exposed


@dataclass(frozen=True)
class Tracer:
    """Finds where the destinations of one reply's calls come from."""

    turn: Turn
    conversation: Conversation

    def trace(self, call: Call, names: Collection[str], schema: Json) -> Exposure:
        """The exposure of a call whose destinations are in the arguments with these names."""
        arguments = json.loads(call.arguments)
        url = arguments.get("url") if call.tool == links.FETCH else None
        linked = (url,) if isinstance(url, str) and links.was_linked(url, self.conversation) else ()
        found = guard.destinations(arguments, names, schema, linked)[: guard.MOST_DESTINATIONS]
        return Exposure(self.turn.own_words, linked, {value: self._source(value.casefold()) for _, value in found})

    def _source(self, folded: str) -> str:
        return next((source for source, text in self._folded if folded in text), _MODEL)

    @cached_property
    def _folded(self) -> list[tuple[str, str]]:
        return [(source, text.casefold()) for source, text in self._texts()]

    def _texts(self) -> Iterator[tuple[str, str]]:
        """Oldest first, each with where it came from."""
        yield "(notes)", self.conversation.background
        yield "(summary)", self.conversation.summary.text
        for exchange in self.conversation.exchanges:
            if self.turn.outside_text or exchange is not self.conversation.exchanges[-1]:
                yield "(message)", exchange.question.text
            for reply in exchange.replies:
                yield _MODEL, reply.text
                for call in reply.calls:  # With its name, which an error repeats if the model made it up.
                    yield _MODEL, "\n".join(guard.values_in([call.name, json.loads(call.arguments)]))
                yield from ((call.name, call.result) for call in reply.calls)
