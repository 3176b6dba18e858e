"""Notices of how calls ended: to a requester whose calls were turned away, and to those whom a rule notifies."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from bot.core.call import Call, CallState
from bot.core.credentials import masked
from bot.core.outgoing import notice
from bot.core.records import Route, route_to
from bot.core.texts import English, words
from bot.core.titles import title_of, title_with_id
from bot.core.visible import excerpt, visible, who
from bot.gate import cards, trail
from bot.policy.policy import Policy
from bot.policy.verdict import limit_refusal
from bot.store import calls, outbox
from bot.store import cards as stored_cards
from bot.store.base import Transaction

_REASON_LENGTH = 700


@dataclass(frozen=True)
class TurnedAway:
    """A call that ended before anyone was asked."""

    call: Call
    obstacle: str = ""
    """What stood in its way, in its requester's language. Empty if the policy refused it, or only the model is told."""

    def reason(self, language: str) -> str:
        if charge := self.call.latest.refused_charge:
            return limit_refusal(charge, language)
        return self.obstacle or excerpt(masked(self.call.result), _REASON_LENGTH)

    @property
    def cause(self) -> object:
        """The same for calls that are turned away for one reason. A limit is one reason, whatever its figures."""
        verdict = self.call.latest
        return (verdict.refusal and verdict.limits_exceeded) or self.call.result


def report_turned_away(tx: Transaction, policy: Policy, turned_away: Sequence[TurnedAway]) -> None:
    """Send one notice for each reason, which names its calls. They are of one origin."""
    by_cause: dict[object, list[TurnedAway]] = defaultdict(list)
    for each in _first_tries(tx, turned_away):
        by_cause[each.cause].append(each)
    for alike in by_cause.values():
        tell_requester(tx, alike)
        if trail.records_turned_away(tx, alike[0].call):
            _notify_of_turned_away(tx, policy, [each.call for each in alike])


def tell_requester(tx: Transaction, alike: Sequence[TurnedAway]) -> None:
    """Name the calls that were turned away for one reason, in the chat that asked."""
    first = alike[0].call
    if first.latest.refusal or alike[0].obstacle:
        text = _list_of_refused(alike, first.origin.sender.language)
        outbox.add(tx, first.origin.route, notice(text), first.requester)


def _notify_of_turned_away(tx: Transaction, policy: Policy, alike: Sequence[Call]) -> None:
    """Tell those whom their rules notify of calls that were turned away for one reason."""
    by_rule: dict[str, list[Call]] = defaultdict(list)
    for call in alike:
        by_rule[call.latest.rule].append(call)
    for refused in by_rule.values():
        _notify(tx, policy, refused[0], partial(_list_of_refused, [TurnedAway(call) for call in refused]))


def notify_of_end(tx: Transaction, policy: Policy, call: Call) -> None:
    """Tell those whom its rule notifies how a call ended. Its result is left out, as they may have no right to it."""

    def wording(language: str) -> str:
        say = words(language)
        approval = _approval(call, say)
        outcome = _outcome(call, say).format(people=call.decided_by, person=call.resolved_by)
        named = title_with_id(call, language)
        return "\n".join(filter(None, [named, outcome, approval]))

    # Wherever a card is, `notices.report_unknown` says the same, and what to do about it.
    told = stored_cards.sent(tx, call.id) if call.state is CallState.UNKNOWN else []
    _notify(tx, policy, call, wording, but={card.route.chat for card in told})


def _first_tries(tx: Transaction, turned_away: Sequence[TurnedAway]) -> list[TurnedAway]:
    """Without each call that the origin has made before, with the same end. Models repeat themselves."""
    first_ids: dict[tuple[str, str, str], str] = {}
    for call in calls.of_origin(tx, turned_away[0].call.origin.id) if turned_away else ():
        first_ids.setdefault((call.tool, call.arguments, call.result), call.id)
    return [each for each in turned_away if each.call.id in first_ids.values()]


def _list_of_refused(alike: Sequence[TurnedAway], language: str) -> str:
    say = words(language)
    titles = [f"• {title_of(each.call, language)}" for each in alike]
    reasons = [each.reason(language) for each in alike]
    if len(set(reasons)) == 1:
        return "\n".join([say.refused.format(reason=reasons[0]), *titles])
    return "\n".join([say.refused_each, *(f"{title}\n{reason}" for title, reason in zip(titles, reasons, strict=True))])


def _notify(
    tx: Transaction, policy: Policy, call: Call, wording: Callable[[str], str], but: Collection[str] = ()
) -> None:
    """Send a text, in each reader's language, with who asked and under which rule. The chats in `but` get none."""
    verdict = call.latest if call.latest.rule else call.verdict
    for route in _routes(policy, verdict.notify):
        if route.chat in but:
            continue
        language = cards.language_of(tx, policy, route.chat)
        say = words(language)
        asker = who(call.origin.sender)
        if behind := call.origin.terms.on_behalf_of:
            asker = say.asker_on_behalf.format(program=asker, account=visible(behind))
        source = say.notified.format(person=asker, rule=visible(verdict.rule))
        outbox.add(tx, route, notice(f"{wording(language)}\n{source}"), call.requester)


def _routes(policy: Policy, notified: Sequence[str]) -> list[Route]:
    chats = [route_to(name, private=False) for name in notified if ":" in name]
    accounts = sorted({account for role in notified for account in policy.holders(role)})
    return [route for route in (*chats, *map(route_to, accounts)) if policy.serves(route.chat)]


def _outcome(call: Call, say: English) -> str:
    match call.state:
        case CallState.DONE if not call.origin.terms.reports:
            return say.action_permitted
        case CallState.DONE:
            return say.card_happened if call.resolved_by else say.ended_done
        case CallState.FAILED:
            return say.card_did_not_happen if call.resolved_by else say.ended_failed
        case CallState.DENIED:
            return say.ended_denied
        case CallState.EXPIRED:
            return say.ended_expired
        case CallState.WITHDRAWN:
            return say.ended_withdrawn if call.decided_by else say.ended_lapsed
        case CallState.UNKNOWN | CallState.WAITING | CallState.READY | CallState.RUNNING:
            return say.ended_unknown


def _approval(call: Call, say: English) -> str:
    """On whose word a call started, or "" if it never did."""
    if not call.attempts:
        return ""
    if call.decided_by:
        return say.ended_approved.format(people=call.decided_by)
    return say.ended_granted.format(giver=call.latest.granted_by) if call.latest.grant else say.ended_waived
