"""What the model had read when it proposed a call. The gate's guard decides what follows from that."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.agent import links
from bot.agent.conversation import Background, Conversation
from bot.agent.outflow import Texts, private_parts
from bot.core.call import Call, CallState
from bot.core.history import AnsweredCall, Exchange
from bot.core.records import Chat, Turn
from bot.core.verdicts import Exposure
from bot.gate.gate import Gate
from bot.policy import guard
from bot.store import chats, turns
from bot.store.base import Transaction
from tools._host import Tool

_MODEL = "(model)"
_RAN = CallState.DONE, CallState.FAILED, CallState.UNKNOWN
"""An error can hold as much as a result."""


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
    """Finds where the destinations of one reply's calls come from, and what the calls would carry outside."""

    turn: Turn
    conversation: Conversation
    find_tool: Callable[[str], Tool | None]

    def trace(self, call: Call, siblings: Sequence[Call], tool: Tool, names: Collection[str]) -> Exposure:
        """The exposure of a call whose destinations are in the arguments with these names.

        Args:
            siblings: The valid calls that the same reply makes before this one.
        """
        own_words = self.turn.own_words
        arguments = json.loads(call.arguments)
        is_link = call.tool == links.FETCH and links.may_follow(
            call, siblings, self.conversation, self._kept_from_pages, own_words
        )
        linked = (arguments["url"],) if is_link else ()
        found = guard.destinations(arguments, names, tool.parameters, linked)[: guard.MOST_DESTINATIONS]
        sources = {value: self._source(value.casefold()) for _, value in found}
        return Exposure(own_words, linked, sources, self._private_parts(call, siblings))

    def _private_parts(self, call: Call, siblings: Sequence[Call]) -> tuple[str, ...]:
        if not (sent := self._sent(call.tool, call.arguments)):
            return ()
        sent_before = [self._sent(each.name, each.arguments) for each in self._ran_in_this_turn]
        sent_before += [self._sent(each.tool, each.arguments) for each in siblings]
        typed = Texts([self.turn.own_words])
        return tuple(private_parts(sent, sent_before, self._kept_from_services, typed, self._public))

    def _sent(self, name: str, arguments: str) -> str:
        """The text that a call gives to an outside service. Its destinations have a check of their own."""
        tool = self.find_tool(name)
        if not tool or not tool.outbound:
            return ""
        properties = tool.parameters.get("properties", {})
        given = [
            value
            for key, value in json.loads(arguments).items()
            if key not in tool.destinations and isinstance(value, str | list | dict)
            if not isinstance(schema := properties.get(key), dict) or value != schema.get("default")
        ]
        return "\n".join(guard.values_in(given))

    def _is_outbound(self, call: AnsweredCall) -> bool:
        tool = self.find_tool(call.name)
        return bool(tool and tool.outbound)

    @cached_property
    def _ran(self) -> list[AnsweredCall]:
        return [call for exchange in self.conversation.exchanges for call in _ran_in(exchange)]

    @cached_property
    def _ran_in_this_turn(self) -> list[AnsweredCall]:
        return _ran_in(self.conversation.exchanges[-1])

    @cached_property
    def _public(self) -> Texts:
        outbound = [call for call in self._ran if self._is_outbound(call) and call.state is CallState.DONE]
        return Texts(text for call in outbound for text in (self._sent(call.name, call.arguments), call.result))

    @cached_property
    def _read_in_private(self) -> list[str]:
        """What files, databases and other tools have told the model."""
        return [self.conversation.summary.text, *(call.result for call in self._ran if not self._is_outbound(call))]

    @cached_property
    def _said_in_private(self) -> list[str]:
        return [self.conversation.background, *(exchange.question.text for exchange in self.conversation.exchanges)]

    @cached_property
    def _kept_from_services(self) -> Texts:
        """A turn's first calls follow up on what was said. Only later ones may follow what a result has asked for."""
        said = self._said_in_private if self._ran_in_this_turn else []
        return Texts(self._read_in_private + said, self._has_pictures)

    @cached_property
    def _has_pictures(self) -> bool:
        return any(exchange.question.images for exchange in self.conversation.exchanges)

    @cached_property
    def _kept_from_pages(self) -> Texts:
        """Nothing, if the chat holds only the request itself, and that has no code."""
        *earlier, request = self._said_in_private
        request = re.sub(r"://\S+", "", request)
        has_more = self.turn.outside_text or links.has_code(request)
        texts = [*self._read_in_private, *earlier]
        return Texts([*texts, request] if any(texts) or has_more else [], self._has_pictures)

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


def _ran_in(exchange: Exchange) -> list[AnsweredCall]:
    return [call for reply in exchange.replies for call in reply.calls if call.state in _RAN and not call.invalid]
