"""What an approval card says."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.outgoing import Button, Part, pieces
from bot.core.records import Call, CallState, Card, Person, Route
from bot.core.texts import English, words
from bot.core.timezones import local_time
from bot.core.visible import excerpt, literal, who
from bot.gate import votes
from bot.gate.policy import Policy
from bot.platforms.base import Capabilities
from bot.store import calls
from bot.store.base import Transaction

# With the rest of a card, these stay within what every platform shows in one message.
_MESSAGE_ROOM = 400
_ARGUMENTS_ROOM = 1300
_PART_ROOM = 2600


@dataclass(frozen=True)
class Request:
    """A call as it stands, with all that its card shows."""

    call: Call
    voters: Sequence[Person]
    tally: votes.Tally
    timezone: str


def read_request(tx: Transaction, policy: Policy, call: Call) -> Request:
    voters = calls.voters(tx, call.id)
    tally = votes.tally(policy, call, (voter.account for voter in voters))
    return Request(call, votes.counted(policy, call, voters), tally, policy.settings.bot_timezone)


def lay_out(request: Request, card: Card, platform: Capabilities) -> tuple[Part, ...]:
    """The card is the last part. Before it comes whatever does not fit on it."""
    call, origin, say = request.call, request.call.origin, words(card.language)
    message = literal(origin.message) if origin.message else ""
    arguments = "\n".join(f"{_name(key)}: {literal(value)}" for key, value in json.loads(call.arguments).items())
    head = [
        say.card_title.format(request=call.short_id, tool=call.tool),
        say.card_asker.format(person=who(origin.sender), place=place_of(origin.route, say)),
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
            say.card_part.format(request=call.short_id, number=number, total=len(overflow)),
            piece,
            say.card_part_end.format(number=number),
        )
        for number, piece in enumerate(overflow, start=1)
    ]
    status = "\n".join(_status(request, card, platform, say))
    return (*ahead, _framed("\n".join(head), arguments, status, _buttons(call, card, say)))


def _framed(head: str, exact: str, foot: str, buttons: tuple[Button, ...] = ()) -> Part:
    if not exact:
        return Part(f"{head}\n\n{foot}", buttons=buttons)
    start = len(head) + 2
    return Part(f"{head}\n\n{exact}\n\n{foot}", verbatim=(start, start + len(exact)), buttons=buttons)


def _name(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else literal(key)


def place_of(route: Route, say: English) -> str:
    if route.private:
        return say.private_chat.format(platform=route.platform.title())
    return f"{excerpt(route.title, 40)} ({route.chat})" if route.title else route.chat


def _status(request: Request, card: Card, platform: Capabilities, say: English) -> list[str]:
    call = request.call
    facts = {
        "people": call.decided_by,
        "time": local_time(call.decided_at or call.expires_at, request.timezone),
        "result": excerpt(call.result, 200),
    }
    approved = [say.card_approved] if call.decided_by else []
    match call.state:
        case CallState.WAITING:
            facts |= {"people": ", ".join(map(who, request.voters))}
            lines = [say.card_waiting]
            lines += [say.card_votes] if request.voters else []
            takes_replies = platform.replies == "to_message" or (
                platform.replies == "in_thread" and not card.route.thread
            )
            lines += [say.card_reply_to_deny] if card.can_decide and takes_replies else []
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
            lines = [say.card_withdrawn if call.decided_by else say.card_lapsed]
    return [line.format(count=request.tally.filled, needed=request.tally.needed, **facts) for line in lines]


def _buttons(call: Call, card: Card, say: English) -> tuple[Button, ...]:
    if call.state is not CallState.WAITING:
        return ()
    decide = (Button(say.approve, f"approve:{call.id}", "primary"), Button(say.deny, f"deny:{call.id}", "danger"))
    cancel = (Button(say.cancel, f"cancel:{call.id}"),)
    return (decide if card.can_decide else ()) + (cancel if card.can_cancel else ())
