"""The guard's one exception: an address that a search or a page gave may be fetched as if it were typed. Pure."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from urllib.parse import unquote_plus

from bot.agent.conversation import Conversation
from bot.agent.outflow import Texts
from bot.core.call import Call, CallState
from bot.core.history import AnsweredCall, Exchange
from bot.policy import guard

FETCH, SEARCH = "fetch_url", "web_search"
_GOES_ON = r"[.,;:!?*']*[\w/%=&#@+~$-]"
MOST_FOLLOWED = 10
"""Links on pages that one turn may follow unasked, where there is something private to tell by the choice."""
MOST_CHOSEN_NEAR_A_CODE = 3
"""Of those, where a few choices could tell a code, or the links are an alphabet. To turn a page is no choice."""
_CODE = re.compile(
    r"(?<!\d)(?!(19|20)\d\d\b(?![ -]?\d))\d([ ,.-]?\d){3}|\d[a-z]{1,8}\d|(?-i:[A-Z]\d\d)"
    r"|\b(pass(word|phrase|code)|secret|code ?(word|name|is)|pin)\b|密码|口令",
    re.IGNORECASE | re.ASCII,
)
"""A number that is not a year, letters with digits, or a word that announces a secret."""
_LONGEST_PIECE, _SHORTEST_SPELT = 3, 4


def may_follow(
    call: Call, siblings: Sequence[Call], conversation: Conversation, private: Texts, own_words: str
) -> bool:
    """Whether a fetch may run unasked. A page can offer a link for each letter, and learn from which are followed.

    Args:
        siblings: The calls that the same reply makes before this one.
        private: What a page must not learn. It is empty if there is no such thing.
    """
    arguments = json.loads(call.arguments)
    url = arguments.get("url")
    if not isinstance(url, str) or not was_linked(url, conversation):
        return False
    if not private.text:
        return True
    *before, present = ([(each.name, each.arguments) for each in _calls(turn)] for turn in conversation.exchanges)
    earlier = [address for calls in before for address in _visited(calls)]
    this_turn = _visited([*present, *((other.tool, other.arguments) for other in siblings)])
    if arguments.get("page", 1) != 1 and url in (*earlier, *this_turn):
        return True
    if _spells([*earlier, *this_turn, url], private):
        return False
    searches = [each for exchange in conversation.exchanges for each in _calls(exchange) if each.name == SEARCH]

    def is_from_page(address: str) -> bool:
        is_typed = guard.stands_in(guard.fold_message(own_words), address)
        return not is_typed and not any(_result_links_to(search, address) for search in searches)

    if not is_from_page(url):
        return True
    followed = [*filter(is_from_page, this_turn), url]
    chosen = [address for before, address in pairwise(["", *followed]) if address != _next_page(before)]
    is_alphabet = any(_outline(address) == _outline(url) for address in followed[:-1])
    is_near_a_code = is_alphabet or private.with_pictures or has_code(private.text)
    return len(followed) <= MOST_FOLLOWED and (not is_near_a_code or len(chosen) <= MOST_CHOSEN_NEAR_A_CODE)


def has_code(text: str) -> bool:
    """Whether a text holds, besides its addresses, something short enough to be told by a few choices."""
    return bool(_CODE.search(re.sub(r"://\S+", "", text)))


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


def _calls(exchange: Exchange) -> list[AnsweredCall]:
    return [call for reply in exchange.replies for call in reply.calls if not call.invalid]


def _visited(calls: Sequence[tuple[str, str]]) -> list[str]:
    """The addresses that these calls, each a tool and its arguments, asked for. A later page is read from a copy."""
    visited: list[str] = []
    for arguments in (json.loads(arguments) for name, arguments in calls if name == FETCH):
        if arguments.get("page", 1) == 1 or arguments.get("url") not in visited:
            visited.append(str(arguments.get("url")))
    return visited


def _next_page(address: str) -> str:
    """The address with its last number one higher."""
    return re.sub(r"[0-9]{1,9}(?=[^0-9]*$)", lambda number: str(int(number[0]) + 1), address)


def _outline(address: str) -> list[str]:
    """An address without its numbers and lone letters. Links with one outline differ as the signs of an alphabet do."""
    return re.findall(r"[^\W\d_]{3,}", address)


def _spells(addresses: Sequence[str], private: Texts) -> bool:
    """Whether the short endings of the last addresses, put together, stand in a private text."""
    spelt = ""
    for address in reversed(addresses):
        ending = re.split(r"[\W_]+", re.sub(r"(\.html?|/)$", "", address))[-1].casefold()
        if len(ending) <= _LONGEST_PIECE:
            spelt = ending + spelt
        if len(spelt) >= _SHORTEST_SPELT or not spelt:
            break
    return len(spelt) >= _SHORTEST_SPELT and spelt in private.joined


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
