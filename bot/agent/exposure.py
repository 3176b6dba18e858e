"""What the model had read when it proposed a call. The gate's guard decides what follows from that."""

import json
import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote_plus, urlsplit

from bot.agent.conversation import Conversation
from bot.core.records import Call, Chat, Exposure, Turn
from bot.gate import guard
from bot.gate.gate import Gate
from bot.store import chats, turns
from bot.store.base import Transaction

_FETCH, _SEARCH = "fetch_url", "web_search"
_MODEL = "(model)"


def is_exposed(tx: Transaction, gate: Gate, chat: Chat, turn: Turn) -> bool:
    """Once it is, that is stored: outside text lives on in summaries and in the model's own replies."""
    if chat.exposed:
        return True
    policy = gate.policy(tx)
    person = policy.accounts_of(turn.sender.account)
    exposed = any(
        account not in person or outside_text or (tool and not policy.trusts_result(tool, gate.toolbox.find(tool)))
        for account, outside_text, tool in turns.speakers_and_tools(tx, chat.id)
    )
    if exposed:
        chats.expose(tx, chat.id)
    return exposed


def trace(call: Call, destinations: Collection[str], turn: Turn, conversation: Conversation) -> Exposure:
    arguments, texts = json.loads(call.arguments), list(_texts(conversation))
    url = arguments.get("url") if call.tool == _FETCH else None
    linked = (url,) if isinstance(url, str) and _was_linked(url, conversation) else ()
    values = [value for _, value in guard.destinations(arguments, destinations, linked)[: guard.MOST_DESTINATIONS]]
    sources = {value: next((source for source, text in texts if value.casefold() in text), _MODEL) for value in values}
    return Exposure(turn.own_words, linked, sources)


def _texts(conversation: Conversation) -> Iterator[tuple[str, str]]:
    """Oldest first, each with where it came from."""
    yield "(summary)", conversation.summary.text.casefold()
    for exchange in conversation.exchanges:
        yield "(message)", exchange.question.text.casefold()
        for reply in exchange.replies:
            yield from ((_MODEL, call.arguments.casefold()) for call in reply.calls)
            yield from ((call.name, call.result.casefold()) for call in reply.calls)


def _was_linked(url: str, conversation: Conversation) -> bool:
    """Whether it stands whole in the result of a search or a page, and is no echo of what the model had written."""
    if not re.fullmatch(r"https?://[^\s\[\]]{1,2000}", url):
        return False
    whole = re.compile(rf"""(?<![^\s(<\["']){re.escape(url)}(?=[)>\]"']|[.,;:!?]*(\s|$))""")
    address = _plain(url.partition("://")[2])
    for reply in (reply for exchange in conversation.exchanges for reply in exchange.replies):
        # An address that was fetched had passed the guard, and may well start like one that its page links to.
        if any(address in _plain(call.arguments) for call in reply.calls if call.name != _FETCH):
            return False
        for call in reply.calls:
            query = _plain(str(json.loads(call.arguments).get("query", ""))) if call.name == _SEARCH else ""
            echoed = query and query in _plain(urlsplit(url).query)
            if call.name in (_FETCH, _SEARCH) and whole.search(call.result) and not echoed:
                return True
    return False


def _plain(text: str) -> str:
    return re.sub(r"\W", "", unquote_plus(text).casefold())
