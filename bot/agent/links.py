"""The guard's one exception: an address that a search or a page gave may be fetched as if it were typed. Pure."""

import html
import json
import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from bot.agent.conversation import Conversation
from bot.core.history import AnsweredCall
from bot.core.records import CallState
from bot.policy import guard

FETCH, SEARCH = "fetch_url", "web_search"
_GOES_ON = r"[.,;:!?*']*[\w/%=&#@+~$-]"


def was_linked(url: str, conversation: Conversation) -> bool:
    """Whether it stands whole in the result of a search or a page, where the model cannot have put it."""
    if not re.fullmatch(r"https?://[^\s\[\]]{1,2000}", url):
        return False
    replies = [(exchange, reply) for exchange in conversation.exchanges for reply in exchange.replies]
    first = next(
        (i for i, (_, reply) in enumerate(replies) if any(_result_links_to(call, url) for call in reply.calls)), None
    )
    if first is None:
        return False
    earlier = [reply for _, reply in replies[: first + 1]]
    # A turn that waited for a card is moved to the end, so what other turns did may have come first all the same.
    elsewhere = [reply for exchange, reply in replies[first + 1 :] if exchange is not replies[first][0]]
    written = [
        conversation.summary.text,
        conversation.background,
        *(reply.text for reply in earlier),
        *("".join(_values_sent(call, url)) for reply in earlier + elsewhere for call in reply.calls),
    ]
    address = _letters_and_digits(url.partition("://")[2])
    return not any(address in _letters_and_digits(text) for text in written)


def _result_links_to(call: AnsweredCall, url: str) -> bool:
    """An error is no result: it may quote what the model sent."""
    if call.name not in (FETCH, SEARCH) or call.state is not CallState.DONE or url not in call.result:
        return False
    query = _letters_and_digits(str(json.loads(call.arguments).get("query", "")))
    is_echo = query and query in _letters_and_digits(url.partition("?")[2])
    return not is_echo and bool(re.search(rf"(?<![\w.+-]){re.escape(url)}(?!{_GOES_ON})", call.result, re.ASCII))


def _values_sent(call: AnsweredCall, url: str) -> Iterator[str]:
    """To fetch this very address, or one below it, plants nothing: its host has then had it already."""
    for value in guard.values_in(list(json.loads(call.arguments).values())):
        is_below = call.name == FETCH and f"{value}/".startswith((f"{url.rstrip('/')}/", f"{url}?", f"{url}#"))
        yield value.removeprefix(url) if is_below else value


def _letters_and_digits(text: str) -> str:
    """Only the letters and digits, so that no usual way of escaping an address hides it."""
    return re.sub(r"[\W_]+", "", unquote_plus(unquote_plus(html.unescape(text))).casefold())
