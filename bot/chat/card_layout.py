"""What an approval card says."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.outgoing import Button, Part, pieces
from bot.core.records import Call, CallState, Card, Person, Route, Turn
from bot.core.texts import English, words
from bot.core.timezones import local_time
from bot.core.visible import excerpt, literal

# With the rest of a card, these stay within what every platform shows in one message.
_MESSAGE_ROOM = 400
_ARGUMENTS_ROOM = 1300
_PART_ROOM = 2600


@dataclass(frozen=True)
class Request:
    call: Call
    turn: Turn
    votes: Sequence[Person]
    needed: int
    timezone: str


def short_id(call: Call) -> str:
    return call.id[:6]


def who(person: Person) -> str:
    return f"{excerpt(person.name, 40)} ({person.account})"


def lay_out(request: Request, card: Card) -> tuple[Part, ...]:
    """The card is the last part. Before it comes whatever does not fit on it."""
    call, turn, say = request.call, request.turn, words(card.language)
    message = literal(turn.text) if turn.text else ""
    arguments = "\n".join(f"{_name(key)}: {literal(value)}" for key, value in json.loads(call.arguments).items())
    head = [
        say.card_title.format(request=short_id(call), tool=call.tool),
        say.card_asker.format(person=who(turn.sender), place=_place(turn.route, say)),
    ]
    overflow = []
    if len(message) > _MESSAGE_ROOM:
        overflow += pieces(say.card_message.format(text=message), _PART_ROOM)
        head.append(say.card_message_above)
    elif message:
        head.append(say.card_message.format(text=message))
    if len(arguments) > _ARGUMENTS_ROOM:
        overflow += pieces(arguments, _PART_ROOM)
        head.append(say.card_arguments_above)
        arguments = ""
    ahead = [
        _framed(
            say.card_part.format(request=short_id(call), number=number, total=len(overflow)),
            piece,
            say.card_part_end.format(number=number),
        )
        for number, piece in enumerate(overflow, start=1)
    ]
    status = "\n".join(_status(request, card, say))
    return (*ahead, _framed("\n".join(head), arguments, status, _buttons(call, card, say)))


def _framed(head: str, exact: str, foot: str, buttons: tuple[Button, ...] = ()) -> Part:
    if not exact:
        return Part(f"{head}\n\n{foot}", buttons=buttons)
    start = len(head) + 2
    return Part(f"{head}\n\n{exact}\n\n{foot}", verbatim=(start, start + len(exact)), buttons=buttons)


def _name(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else literal(key)


def _place(route: Route, say: English) -> str:
    if route.private:
        return say.private_chat.format(platform=route.platform.title())
    return f"{excerpt(route.title, 40)} ({route.chat})" if route.title else route.chat


def _status(request: Request, card: Card, say: English) -> list[str]:
    call = request.call
    facts = {
        "people": call.decided_by,
        "time": local_time(call.decided_at or call.expires_at, request.timezone),
        "result": excerpt(call.result, 200),
    }
    approved = [say.card_approved] if call.decided_by else []
    match call.state:
        case CallState.WAITING:
            facts |= {"people": ", ".join(map(who, request.votes))}
            lines = [say.card_waiting]
            lines += [say.card_votes] if request.votes else []
            lines += [say.card_reply_to_deny] if card.can_decide and _takes_replies(card.route) else []
        case CallState.READY | CallState.RUNNING:
            lines = [*approved, say.card_running]
        case CallState.DONE:
            lines = [*approved, say.card_done]
        case CallState.FAILED:
            lines = [*approved, say.card_failed]
        case CallState.UNKNOWN:
            lines = [*approved, say.card_unknown]
        case CallState.DENIED:
            lines = [say.card_denied, say.card_reason] if call.result else [say.card_denied]
        case CallState.EXPIRED:
            lines = [say.card_expired]
        case CallState.WITHDRAWN:
            lines = [say.card_withdrawn]
    return [line.format(count=len(request.votes), needed=request.needed, **facts) for line in lines]


def _takes_replies(route: Route) -> bool:
    """On Slack one replies to a thread, so a card inside one cannot be replied to."""
    return route.platform == "telegram" or (route.platform == "slack" and not route.thread)


def _buttons(call: Call, card: Card, say: English) -> tuple[Button, ...]:
    if call.state is not CallState.WAITING:
        return ()
    decide = (Button(say.approve, f"approve:{call.id}", "primary"), Button(say.deny, f"deny:{call.id}", "danger"))
    cancel = (Button(say.cancel, f"cancel:{call.id}"),)
    return (decide if card.can_decide else ()) + (cancel if card.can_cancel else ())
