"""What an approval card says."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.outgoing import Button, Part, pieces
from bot.core.records import API, UNSETTLED, Call, CallState, Card, Person, Route
from bot.core.texts import English, words
from bot.core.timezones import local_time
from bot.core.visible import excerpt, literal, visible, who
from bot.gate import cards
from bot.platforms.base import Capabilities
from bot.policy import guard, votes
from bot.policy.policy import Policy
from bot.store import audit, calls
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
    policy: Policy
    last_hash: str
    """Of its audit entries, once it is over."""


def read_request(tx: Transaction, policy: Policy, call: Call) -> Request:
    voters = calls.voters(tx, call.id)
    tally = votes.tally(policy, call, (voter.account for voter in voters))
    last_hash = "" if call.state in UNSETTLED else audit.last_hash(tx, call.id)
    return Request(call, votes.counted(policy, call, voters), tally, policy, last_hash)


def lay_out(request: Request, card: Card, platform: Capabilities) -> tuple[Part, ...]:
    """The card is the last part, and starts with what will happen. Before it comes whatever does not fit on it."""
    call, origin, say = request.call, request.call.origin, words(card.language)
    shows_preview = cards.is_for_approvers(request.policy, call, card) or call.verdict.confirmation
    doubts = _doubts(call, say)
    exact = [_argument(name, value) for name, value in json.loads(call.arguments).items()] + doubts
    if call.preview and shows_preview:
        exact += ["", say.card_preview, _lines(call.preview)]
    body, message = "\n".join(exact).strip("\n"), literal(origin.message) if origin.message else ""
    head = [say.card_title.format(request=call.short_id, tool=call.tool)]
    asker = say.card_program if origin.route.platform == API else say.card_asker
    foot = [asker.format(person=who(origin.sender), place=place_of(origin.route, say))]
    if call.is_action:
        head = [say.action_title.format(request=call.short_id, tool=call.tool, key=call.requester)]
    overflow, quoting = [], say.action_reason if call.is_action else say.card_message
    if len(body) > _ARGUMENTS_ROOM:
        overflow += pieces(body, _PART_ROOM)
        head += [say.card_arguments_above, *([say.card_doubts_above] if doubts else [])]
        body = ""
    if len(message) > _MESSAGE_ROOM:
        overflow += pieces(quoting.format(text=message), _PART_ROOM)
        foot.append(say.card_message_above)
    elif message:
        foot.append(quoting.format(text=message))
    if call.has_cards and call.preview and card.can_decide and not shows_preview and not card.route.private:
        foot.append(say.card_preview_elsewhere)
    foot += [*_rules_and_limits(call, say), "", *_status(request, card, platform, say)]
    ahead = [
        _framed(
            say.card_part.format(request=call.short_id, number=number, total=len(overflow)),
            piece,
            say.card_part_end.format(number=number),
        )
        for number, piece in enumerate(overflow, start=1)
    ]
    return (*ahead, _framed("\n".join(head), body, "\n".join(foot), _buttons(call, card, say)))


def _framed(head: str, exact: str, foot: str, buttons: tuple[Button, ...] = ()) -> Part:
    if not exact:
        return Part(f"{head}\n\n{foot}", buttons=buttons)
    start = len(head) + 2
    return Part(f"{head}\n\n{exact}\n\n{foot}", verbatim=(start, start + len(exact)), buttons=buttons)


def _argument(name: str, value: object) -> str:
    if isinstance(value, str) and "\n" in value:
        return f"{_name(name)}:\n{_lines(value)}"
    return f"{_name(name)}: {literal(value)}"


def _lines(text: str) -> str:
    """Behind a bar, so that none can pass for another argument or for the rest of the card."""
    return "\n".join(f"│ {visible(line)}" for line in text.split("\n"))


def _doubts(call: Call, say: English) -> list[str]:
    exposure = call.exposure
    # Of a call from format 1 or from a program, nothing is known of what its requester wrote.
    if not (call.latest.untyped and exposure and (exposure.own_words or exposure.sources)):
        return []
    doubts, own_words = [""], guard.fold_message(exposure.own_words)
    for name, value in call.latest.untyped:
        source = exposure.sources.get(value, "")
        doubts.append(
            say.card_untyped.format(
                name=_name(name),
                value=literal(excerpt(value, 100)),
                person=excerpt(call.origin.sender.name, 40),
                short=say.card_short if guard.is_short_number(value) and guard.stands_in(own_words, value) else "",
                source=say.card_sources.get(source) or say.card_from_tool.format(tool=excerpt(source, 64)),
            )
        )
    return doubts


def _rules_and_limits(call: Call, say: English) -> list[str]:
    """The rules and limits that asked for the card."""
    passed = {*call.verdict.limits_passed, *call.latest.limits_passed}
    entries = dict.fromkeys(seats.entry for seats in call.seats if seats.entry)
    return [(say.card_limit if name in passed else say.card_rule).format(name=visible(name)) for name in entries]


def _name(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else literal(key)


def place_of(route: Route, say: English) -> str:
    if route.platform == API:
        return say.through_api
    if route.private:
        return say.private_chat.format(platform=route.platform.title())
    return f"{excerpt(route.title, 40)} ({route.chat})" if route.title else route.chat


def _status(request: Request, card: Card, platform: Capabilities, say: English) -> list[str]:
    call = request.call
    facts = {
        "people": call.decided_by,
        "time": local_time(call.decided_at or call.expires_at, request.policy.settings.bot_timezone),
        "result": excerpt(call.result, 200),
        "roles": ", ".join(
            say.card_seats.format(count=count, role=role) for role, count in request.tally.missing.items()
        ),
        "hash": request.last_hash[:16],
        "tool": call.tool,
        "duration": call.latest.offers_grant,
    }
    approved = [say.card_approved] if call.decided_by else []
    match call.state:
        case CallState.WAITING:
            facts |= {"people": ", ".join(map(who, request.voters))}
            lines = [say.card_waiting, say.card_missing]
            lines += [say.card_votes] if request.voters else []
            lines += [say.card_grant] if card.can_decide and call.latest.offers_grant else []
            takes_replies = platform.replies == "to_message" or (
                platform.replies == "in_thread" and not card.route.thread
            )
            lines += [say.card_reply_to_deny] if card.can_decide and takes_replies else []
        case CallState.READY if call.is_action:
            lines = [*approved, say.action_ready]
        case CallState.EXPIRED if call.decided_by:
            lines = [*approved, say.action_not_started]
        case CallState.RUNNING | CallState.DONE | CallState.FAILED if call.is_action and call.attempts:
            lines = [*approved, say.action_states[call.state], *([say.action_result] if call.result else [])]
            facts |= {"result": excerpt(literal(call.result), 200)}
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
    lines += [say.card_hash] if request.last_hash else []
    return [line.format(count=request.tally.filled, needed=request.tally.needed, **facts) for line in lines]


def _buttons(call: Call, card: Card, say: English) -> tuple[Button, ...]:
    if call.state is not CallState.WAITING:
        return ()
    decide: tuple[Button, ...] = (
        Button(say.approve, f"approve:{call.id}", "primary"),
        Button(say.deny, f"deny:{call.id}", "danger"),
    )
    if duration := call.latest.offers_grant:
        decide += (Button(say.allow_for.format(duration=duration), f"allow:{call.id}:{duration}"),)
    cancel = (Button(say.cancel, f"cancel:{call.id}"),)
    return (decide if card.can_decide else ()) + (cancel if card.can_cancel else ())
