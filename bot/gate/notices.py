"""What people are told of a call besides its card. It is in the bot's own words, as a model may say anything."""

from collections.abc import Callable

from bot.core.abilities import abilities_of
from bot.core.call import Call, CallState, PendingEdit
from bot.core.credentials import masked_call
from bot.core.outgoing import Notice, Part, Prompt, Verb, notice, notifying
from bot.core.records import route_to
from bot.core.texts import English, words
from bot.core.timezones import local_time
from bot.core.titles import title_with_id
from bot.core.visible import excerpt, who
from bot.gate import cards
from bot.policy import votes
from bot.policy.file import ADMIN
from bot.policy.policy import Policy
from bot.store import calls, outbox, told
from bot.store import cards as stored_cards
from bot.store.base import Transaction

_LATE_RESULT_LENGTH = 2000
_DOUBT_LENGTH = 300
_EDIT_REASON_LENGTH = 600


def tell_requester(tx: Transaction, call: Call, text: str) -> None:
    outbox.add(tx, call.origin.route, notice(text), call.requester)


def tell_admins(tx: Transaction, policy: Policy, wording: Callable[[English], str | Notice]) -> None:
    """Tell each admin in private, in their language. If this process reaches none, it is left for one that can."""
    admins = sorted(account for account in policy.holders(ADMIN) if abilities_of(account).reads_messages)
    for account in list(filter(policy.serves, admins)) or admins:
        message = wording(words(cards.language_of(tx, policy, account)))
        outbox.add(tx, route_to(account), notice(message) if isinstance(message, str) else message)


def remind_approvers(tx: Transaction, policy: Policy, call: Call) -> None:
    """Remind each chat that has a card to decide on, but nobody in private who has done their part."""
    time = local_time(call.expires_at, policy.settings.bot_timezone)
    voters = calls.voters(tx, call.id)
    for card in {card.route.chat: card for card in cards.delivered(tx, call) if card.can_decide}.values():
        reader = cards.only_reader(call, card)
        if reader and not votes.seats_left_to(policy, call, reader, voters):
            continue
        text = words(card.language).card_reminder
        text = text.format(request=title_with_id(call, card.language), person=who(call.origin.sender), time=time)
        outbox.add(tx, card.route, notice(text), call.requester)


def report_unreached_approvers(tx: Transaction, policy: Policy, call: Call) -> bool:
    """Tell the requester if too few approvers have a card. Returns whether anyone can still decide on one."""
    language = call.origin.sender.language
    say = words(language)
    reached = votes.tally(policy, call, cards.reached(tx, policy, call))
    if not reached.missing:
        return True
    if reached.filled:
        tell_requester(
            tx,
            call,
            say.too_few_reached.format(
                request=title_with_id(call, language), needed=reached.needed, count=reached.filled
            ),
        )
        return True
    if any(card.can_decide for card in cards.delivered(tx, call)):
        tell_requester(tx, call, say.unreachable_in_group.format(request=title_with_id(call, language)))
        return True
    tell_requester(tx, call, say.unreachable.format(request=title_with_id(call, language)))
    return False


def report_edit(tx: Transaction, old: Call, new: Call, edit: PendingEdit) -> None:
    """Tell an edit's author that it was carried out."""
    text = words(edit.editor.language).edit_made.format(
        old=old.short_id, new=new.short_id, person=who(new.origin.sender)
    )
    outbox.add(tx, edit.route, notice(text))


def report_refused_edit(tx: Transaction, call: Call, edit: PendingEdit, why: str) -> None:
    """Tell an edit's author why it was not made. They can try again in a reply to this."""
    say = words(edit.editor.language)
    text = say.edit_refused.format(request=call.short_id, reason=excerpt(why, _EDIT_REASON_LENGTH))
    if call.state is CallState.WAITING:
        text += "\n" + say.edit_unchanged.format(request=call.short_id)
    outbox.add(tx, edit.route, Prompt(Part(text), Verb.EDIT.on(call.id)))


def report_unknown(tx: Transaction, call: Call) -> None:
    """Say that an outcome is unknown, in the chat that asked and wherever a card is, as edits notify nobody."""
    readers = {card.route.chat: (card.route, card.language) for card in stored_cards.sent(tx, call.id)}
    readers[call.chat] = call.origin.route, call.origin.sender.language
    for route, language in readers.values():
        say = words(language)
        text = say.unknown_action if call.is_action else say.unknown_outcome
        result = excerpt(masked_call(call).result, _DOUBT_LENGTH)
        text = text.format(request=title_with_id(call, language), key=call.requester, result=result)
        if not call.awaits_resolution:
            advice = say.unknown_to_check
        elif route.chat == call.chat:
            advice = say.unknown_to_resolve
        else:
            advice = say.unknown_to_answer
        outbox.add(tx, route, notice(f"{text}\n{advice}"), call.requester)


def report_resolution(tx: Transaction, call: Call) -> None:
    language = call.origin.sender.language
    say = words(language)
    text = say.resolved_as_done if call.state is CallState.DONE else say.resolved_as_failed
    text = text.format(request=title_with_id(call, language), person=call.resolved_by)
    told.send(tx, call.origin.route, notifying(notice(text)), call.requester, outside_text=bool(call.exposure))


def report_late_outcome(tx: Transaction, call: Call) -> None:
    """Tell the requester how a call ended whose turn was ended while it ran, as no model will pass that on."""
    language = call.origin.sender.language
    say = words(language)
    text = say.late_result if call.state is CallState.DONE else say.late_failure
    text = text.format(
        request=title_with_id(call, language), result=excerpt(masked_call(call).result, _LATE_RESULT_LENGTH)
    )
    told.send(tx, call.origin.route, notice(text), call.requester, outside_text=True)
