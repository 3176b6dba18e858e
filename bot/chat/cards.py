"""What a card says."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.core.abilities import API
from bot.core.call import UNSETTLED, Call, CallState, Card
from bot.core.credentials import masked_call
from bot.core.outgoing import Button, ChatLink, Part, Verb, pieces
from bot.core.records import Person, Route, Voter
from bot.core.texts import English, words
from bot.core.timezones import local_time
from bot.core.titles import title_of
from bot.core.verdicts import Reason
from bot.core.visible import excerpt, literal, shell_line, visible, who
from bot.gate import cards
from bot.platforms.base import Capabilities
from bot.policy import editing, votes
from bot.policy.policy import Policy
from bot.policy.verdict import may_give_grant
from bot.store import audit, calls, people
from bot.store.base import Transaction

# With the rest of a card, these stay within what every platform shows in one message.
_MESSAGE_ROOM = 400
_ARGUMENTS_ROOM = 1300
_PART_ROOM = 2600
_RESULT_ROOM = 200
_CHANGE_ROOM = 100
_MOST_NAMED = 4


@dataclass(frozen=True)
class Standing:
    """A call as it stands, with all that its card shows. Its credentials are masked."""

    call: Call
    voters: Sequence[Voter]
    tally: votes.Tally
    policy: Policy
    last_hash: str
    """The hash of its last audit entry. Empty until the call is over."""
    awaited: Sequence[Person] = ()
    """The first few of those whose vote would help."""
    more_awaited: int = 0


def read_standing(tx: Transaction, policy: Policy, call: Call) -> Standing:
    voters = calls.voters(tx, call.id)
    tally = votes.tally_votes(policy, call, voters)
    last_hash = "" if call.state in UNSETTLED else audit.last_hash(tx, call.id)
    awaited = votes.awaited(policy, call, voters) if call.awaits_votes else []
    named = [Person(account, people.name_of(tx, account)) for account in awaited[:_MOST_NAMED]]
    counted = votes.counted(policy, call, voters)
    return Standing(masked_call(call), counted, tally, policy, last_hash, named, len(awaited) - len(named))


def lay_out(standing: Standing, card: Card, platform: Capabilities) -> tuple[Part, ...]:
    """The messages of a card. The last is the card itself, and before it comes whatever does not fit on it."""
    call = standing.call
    say = words(card.language)
    shows_preview = cards.is_for_approvers(standing.policy, call, card) or call.verdict.confirmation
    overflow: list[str] = []

    head = [title_of(call, card.language), _request(call, say)]
    unwritten = _unwritten_destinations(call, say)
    exact = [
        _command(call, name, value) or _argument(name, value) for name, value in json.loads(call.arguments).items()
    ]
    if call.edits:
        exact += ["", *_edits(call, say)]
    unwritten += _private_parts(call, say)
    if unwritten:
        exact += ["", *unwritten]
    if call.preview and shows_preview:
        exact += ["", say.card_preview, _behind_bars(call.preview)]
    body = "\n".join(exact).strip("\n")
    if len(body) > _ARGUMENTS_ROOM:
        overflow += pieces(body, _PART_ROOM)
        body = ""
        head.append(say.card_arguments_above)
        if unwritten:
            head.append(say.card_doubts_above)

    foot = [_asker(call, say), *_on_behalf_of(standing, say)]
    message = literal(call.origin.message) if call.origin.message else ""
    quoted = (say.action_reason if call.is_action else say.card_message).format(text=message)
    if len(message) > _MESSAGE_ROOM:
        overflow += pieces(quoted, _PART_ROOM)
        foot.append(say.card_message_above)
    elif message:
        foot.append(quoted)
    if call.awaits_votes and call.preview and card.can_decide and not shows_preview and not card.route.private:
        foot.append(say.card_preview_elsewhere)
    foot += [*_reasons(call, say), "", *_status(standing, card, platform, say)]

    card_itself = _framed("\n".join(head), body, "\n".join(foot), _buttons(standing, card, say))
    asked_in = call.origin.route
    if not asked_in.private and asked_in.chat != card.route.chat:
        card_itself = replace(card_itself, link=ChatLink(say.card_thread, asked_in))
    return (*_numbered(overflow, call, say), card_itself)


def place_of(route: Route, say: English) -> str:
    """Where a route leads, in words for people."""
    if route.platform == API:
        return say.through_api
    if route.private:
        return say.private_chat.format(platform=route.platform.title())
    return f"{excerpt(route.title, 40)} ({route.chat})" if route.title else route.chat


def _request(call: Call, say: English) -> str:
    title = say.action_title if call.is_action else say.card_title
    return title.format(request=call.short_id, tool=call.tool, key=call.requester)


def _asker(call: Call, say: English) -> str:
    asker = say.card_program if call.origin.abilities.needs_key else say.card_asker
    room = replace(call.origin.route, thread="")  # A thread's id means nothing to people.
    return asker.format(person=who(call.origin.sender), place=place_of(room, say))


def _on_behalf_of(standing: Standing, say: English) -> list[str]:
    account = standing.call.origin.terms.on_behalf_of
    if not account:
        return []
    line = say.card_on_behalf if standing.policy.roles_of(account) else say.card_on_behalf_of_unknown
    return [line.format(account=visible(account))]


def _numbered(overflow: list[str], call: Call, say: English) -> list[Part]:
    return [
        _framed(
            say.card_part.format(request=call.short_id, number=number, total=len(overflow)),
            piece,
            say.card_part_end.format(number=number),
        )
        for number, piece in enumerate(overflow, start=1)
    ]


def _framed(head: str, exact: str, foot: str, buttons: tuple[Button, ...] = ()) -> Part:
    """A message with the exact text between the bot's own lines, in a fixed-width font."""
    if not exact:
        return Part(f"{head}\n\n{foot}", buttons=buttons)
    start = len(head) + 2
    return Part(f"{head}\n\n{exact}\n\n{foot}", verbatim=(start, start + len(exact)), buttons=buttons)


def _command(call: Call, name: str, value: object) -> str:
    """The line for an action's command that is given as words, or "" for any other argument."""
    if not (call.is_action and name == "command" and value and isinstance(value, list)):
        return ""
    return f"command: {shell_line(value)}" if all(isinstance(word, str) for word in value) else ""


def _argument(name: str, value: object) -> str:
    if isinstance(value, str) and "\n" in value:
        return f"{_argument_name(name)}:\n{_behind_bars(value)}"
    return f"{_argument_name(name)}: {literal(value)}"


def _argument_name(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else literal(name)


def _behind_bars(text: str) -> str:
    """Each line behind a bar, so that none can pass for another argument or for the rest of the card."""
    return "\n".join(f"│ {visible(line)}" for line in text.split("\n"))


def _edits(call: Call, say: English) -> list[str]:
    """Who changed what, since the model proposed the call."""
    lines = []
    for edit in call.edits:
        lines.append(say.card_edit.format(person=who(edit.editor), request=edit.replaces[:6]))
        for name, value in edit.after.items():
            before, after = (excerpt(literal(each), _CHANGE_ROOM) for each in (edit.before[name], value))
            lines.append(say.card_change.format(name=_argument_name(name), before=before, after=after))
    return lines


def _unwritten_destinations(call: Call, say: English) -> list[str]:
    """A warning for each destination that is not in the requester's message."""
    if not call.exposure or not call.exposure.has_message:
        return []
    warnings = []
    for name, value in call.latest.unwritten_destinations:
        source = call.exposure.sources.get(value, "")
        warning = say.card_unwritten.format(
            name=_argument_name(name),
            value=literal(excerpt(value, 100)),
            person=excerpt(call.origin.sender.name, 40),
            short=say.card_short if value in call.latest.short_numbers else "",
            source=say.card_sources.get(source) or say.card_from_tool.format(tool=excerpt(source, 64)),
        )
        warnings.append(warning)
    return warnings


def _private_parts(call: Call, say: English) -> list[str]:
    """A warning if the call would carry something of the chat's to an outside service."""
    if not call.exposure or Reason.PRIVATE_TEXT not in call.latest.reasons:
        return []
    return [say.card_private.format(parts=", ".join(literal(excerpt(part, 60)) for part in call.exposure.private))]


def _reasons(call: Call, say: English) -> list[str]:
    """Why there is a card: the rules and limits that ask for it, and what the record may lack."""
    first, latest = call.verdict, call.latest
    exceeded = {*first.limits_exceeded, *latest.limits_exceeded}
    lines = [
        _exceeded_limit(call, name, say) if name in exceeded else say.card_rule.format(name=visible(name))
        for name in dict.fromkeys(seats.entry for seats in call.seats if seats.entry)
    ]
    if repeated := dict.fromkeys(other[:6] for other in (*first.repeats_unknown, *latest.repeats_unknown)):
        lines.append(say.card_repeats_unknown.format(requests=", ".join(repeated)))
    if in_doubt := dict.fromkeys((*first.limits_in_doubt, *latest.limits_in_doubt)):
        lines.append(say.card_total_in_doubt.format(limits=excerpt(", ".join(in_doubt), 200)))
    if Reason.MASKED in (*first.reasons, *latest.reasons):
        lines.append(say.card_masked)
    if Reason.LEFT_OPEN in (*first.reasons, *latest.reasons):
        lines.append(say.card_left_open)
    if call.edits and call.state is CallState.WAITING:
        lines.append(say.card_needs_requester)
    return lines


def _exceeded_limit(call: Call, name: str, say: English) -> str:
    """The warning, with the limit's figures as they stood when the call last went past it."""
    warning = say.card_limit.format(name=visible(name))
    verdict = call.latest if name in call.latest.limits_exceeded else call.verdict
    charge = next((charge for charge in verdict.charges if charge.limit == name and charge.window), None)
    if charge is None:
        return warning
    amount, total, maximum = map(charge.in_words, (charge.amount, charge.total, charge.maximum))
    figures = say.card_limit_figures.format(amount=amount, total=total, maximum=maximum, window=charge.window)
    return f"{warning}\n{figures}"


def _status(standing: Standing, card: Card, platform: Capabilities, say: English) -> list[str]:
    if standing.call.state is CallState.WAITING:
        return _waiting_status(standing, card, platform, say)
    call = standing.call
    time = local_time(call.decided_at or call.expires_at, standing.policy.settings.bot_timezone)
    result = excerpt(literal(call.result) if call.is_action and call.attempts else call.result, _RESULT_ROOM)
    lines = [
        line.format(
            people=call.decided_by, person=call.resolved_by, time=time, result=result, successor=call.replaced_by[:6]
        )
        for line in _later_status(call, card, say)
    ]
    return [*lines, say.card_hash.format(hash=standing.last_hash[:16])] if standing.last_hash else lines


def _waiting_status(standing: Standing, card: Card, platform: Capabilities, say: English) -> list[str]:
    call, tally = standing.call, standing.tally
    expiry = local_time(call.expires_at, standing.policy.settings.bot_timezone)
    roles = ", ".join(say.card_seats.format(count=count, role=role) for role, count in tally.missing.items())
    lines = [
        say.card_waiting.format(count=tally.filled, needed=tally.needed, time=expiry),
        say.card_missing.format(roles=roles),
    ]
    lines += _awaited(standing, card, say)
    if standing.voters:
        lines.append(say.card_votes.format(people=", ".join(map(who, standing.voters))))
    lines += _cover(standing, say)
    if _offers_grant(standing, card):
        lines.append(say.card_grant.format(duration=call.latest.offers_grant, tool=call.tool))
    takes_replies = platform.replies == "to_message" or (platform.replies == "in_thread" and not card.route.thread)
    if card.can_decide and votes.takes_codes(call):
        lines.append(say.card_code_by_reply if card.route.private and not platform.forms else say.card_code)
    if card.can_decide and takes_replies:
        lines.append(say.card_reply_to_deny)
    elif card.can_decide and platform.replies == "in_thread" and card.route.chat == call.chat:
        lines.append(say.card_deny_in_thread.format(request=call.short_id))
    if call.pending_edit:
        lines.append(say.card_being_edited.format(person=who(call.pending_edit.editor)))
    return lines


def _awaited(standing: Standing, card: Card, say: English) -> list[str]:
    """The line that names who can still approve. A stranger who asks for access does not learn who the admins are."""
    origin = standing.call.origin
    if not standing.awaited or origin.abilities.decides_alone or (origin.asks_for_access and card.can_cancel):
        return []
    names = ", ".join(who(person) if person.name else person.account for person in standing.awaited)
    line = say.card_awaited_and_more if standing.more_awaited else say.card_awaited
    return [line.format(people=names, count=standing.more_awaited)]


def _cover(standing: Standing, say: English) -> list[str]:
    """The line about the rule's cover, while a seat is empty that a cover could fill."""
    call = standing.call
    escalation = call.latest.escalation
    covered_roles = {seats.role for seats in call.with_cover.seats if seats.cover}
    if not escalation or covered_roles.isdisjoint(standing.tally.missing):
        return []
    role = visible(escalation.to)
    if call.escalates_at:
        time = local_time(call.escalates_at, standing.policy.settings.bot_timezone)
        return [say.card_escalates.format(time=time, role=role)]
    return [say.card_escalated.format(duration=escalation.after, role=role)]


def _later_status(call: Call, card: Card, say: English) -> list[str]:
    """The templates that say how a call stands once it no longer waits."""
    approved = [say.card_approved] if call.decided_by else []
    match call.state:
        case CallState.DONE if call.resolved_by:
            return [*approved, say.card_happened]
        case CallState.FAILED if call.resolved_by:
            return [*approved, say.card_did_not_happen]
        case CallState.DONE if not call.origin.terms.reports:
            return [*approved, say.action_permitted]
        case CallState.READY if call.is_action:
            return [*approved, say.action_ready]
        case CallState.RUNNING | CallState.DONE | CallState.FAILED if call.is_action and call.attempts:
            return [*approved, say.action_states[call.state], *([say.action_result] if call.result else [])]
        case CallState.WAITING | CallState.READY | CallState.RUNNING:
            return [*approved, say.card_running]
        case CallState.DONE:
            return [*approved, say.card_done]
        case CallState.FAILED:
            return [*approved, say.card_failed]
        case CallState.UNKNOWN:
            return [*approved, say.card_unknown, *([say.card_resolve] if card.can_decide else [])]
        case CallState.DENIED:
            return [say.card_denied, say.card_reason] if call.result else [say.card_denied]
        case CallState.EXPIRED:
            return [*approved, say.action_not_started] if approved else [say.card_expired]
        case CallState.WITHDRAWN if call.replaced_by:
            return [say.card_replaced]
        case CallState.WITHDRAWN:
            return [say.card_withdrawn if call.decided_by else say.card_lapsed]


def _offers_approval(standing: Standing, card: Card) -> bool:
    """Whether a reader's approval could count. It cannot twice, or for a seat that is not theirs."""
    reader = cards.only_reader(standing.call, card)
    return card.can_decide and (
        not reader or bool(votes.seats_left_to(standing.policy, standing.call, reader, standing.voters))
    )


def _offers_grant(standing: Standing, card: Card) -> bool:
    call, policy = standing.call, standing.policy
    rule = policy.rule_named(call.latest.rule)
    if not rule or not call.latest.offers_grant or not _offers_approval(standing, card):
        return False
    reader = cards.only_reader(call, card)
    return not reader or may_give_grant(policy, rule, call.requester, reader)


def _offers_edit(standing: Standing, card: Card) -> bool:
    """Whether someone who reads this copy may edit the call."""
    call, policy = standing.call, standing.policy
    readers = [card.route.asker or card.route.chat] if card.route.private else votes.all_approvers(policy, call)
    return any(editing.objection_to_editor(policy, call, reader) is None for reader in readers)


def _buttons(standing: Standing, card: Card, say: English) -> tuple[Button, ...]:
    call = standing.call
    buttons = []
    if call.awaits_resolution and card.can_decide:
        buttons.append(Button(say.it_happened, Verb.IT_HAPPENED.on(call.id)))
        buttons.append(Button(say.it_did_not, Verb.IT_DID_NOT.on(call.id)))
    if call.state is CallState.WAITING and card.can_decide:
        reader = cards.only_reader(call, card)
        if _offers_approval(standing, card):
            buttons.append(Button(say.approve, Verb.APPROVE.on(call.id), "primary"))
        if not reader or votes.may_deny(standing.policy, call, reader):
            buttons.append(Button(say.deny, Verb.DENY.on(call.id), "danger"))
        if _offers_edit(standing, card):
            buttons.append(Button(say.edit, Verb.EDIT.on(call.id)))
        if _offers_grant(standing, card):
            duration = call.latest.offers_grant
            buttons.append(Button(say.allow_for.format(duration=duration), Verb.GIVE_GRANT.on(f"{call.id}:{duration}")))
    if call.state is CallState.WAITING and card.can_cancel:
        buttons.append(Button(say.cancel, Verb.CANCEL.on(call.id)))
    return tuple(buttons)
