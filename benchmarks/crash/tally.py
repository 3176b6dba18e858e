"""The counts. They come from what people were shown and from the ledger, which the audit trail is held against."""

from collections import Counter
from dataclasses import dataclass

from benchmarks.crash import desks
from benchmarks.crash.bank import Bank
from benchmarks.crash.books import Resolvers, Trail
from benchmarks.crash.mcp_clients import McpCall
from benchmarks.crash.people import ADMIN_CHATS, Payment, People, Visit
from benchmarks.crash.platforms import Screens
from benchmarks.crash.programs import Action
from tests.support.stage import Stage

MUST_HAPPEN = (
    *("dangerous calls run", "actions permitted", "MCP calls run", "REST writes sent again with their key"),
    *("REST writes approved after an edit", "REST writes approved by a cover", "REST writes approved with a code"),
    "unknown outcomes resolved as done",
)
"""A run that lacks one of these has not shown what it claims."""
_UNKNOWN = "I don't know whether it took effect"
_UNKNOWN_TO_MCP = "The outcome is unknown"


@dataclass(frozen=True)
class Record:
    """What the load and the servers noted down."""

    stage: Stage
    people: People
    actions: list[Action]
    mcp_calls: list[McpCall]
    by_desk: dict[str, list[Payment]]
    bank: Bank
    resolvers: Resolvers

    @property
    def rest_writes(self) -> list[Payment]:
        return [payment for payments in self.by_desk.values() for payment in payments]


def failures(record: Record, trail: Trail) -> dict[str, int]:
    """Each of these must be 0."""
    stage, visits, actions = record.stage, record.people.visits, record.actions
    screens, paid, done = record.people.screens, Counter(stage.ledger("paid")), trail.done()
    calls = [*(payment for visit in visits for payment in visit.payments), *record.mcp_calls, *record.rest_writes]
    approved = {call.ledger_line for call in calls if call.approved}
    return {
        "lost messages": sum(max(0, visit.unanswered(screens) - visit.notices(screens)) for visit in visits),
        "dangerous calls repeated": paid.total() - len(paid),
        "dangerous calls run without approval": len(paid.keys() - approved),
        "approved calls neither run nor reported as unknown": sum(
            payment.approved and not _unknown(screens, visit, payment.payee)
            for visit in visits
            for payment in visit.payments
            if payment.ledger_line not in paid
        ),
        "actions permitted twice": sum(action.permits > 1 or len(action.ids) > 1 for action in actions),
        "actions permitted without approval": sum(action.permits > 0 and not action.approved for action in actions),
        "actions lost": sum(not action.ended or action.permits < action.approved for action in actions),
        "MCP calls lost, or told an outcome that the ledger belies": sum(
            not _was_told_the_truth(call, call.ledger_line in paid) for call in record.mcp_calls
        ),
        "approved REST writes neither sent nor reported as unknown": sum(
            write.approved and write.payee not in record.bank.keys and write.payee not in record.resolvers.asked_about
            for write in record.rest_writes
        ),
        "REST writes sent again without their key": sum(
            len(keys) > 1 and ("" in keys or len(set(keys)) > 1) for keys in record.bank.keys.values()
        ),
        "calls escalated, ended or resolved twice": sum(
            count > 1
            for events in (["escalated"], ["done", "failed", "unknown"], ["resolved"])
            for count in trail.entries_by_call(events).values()
        ),
        "calls left open": trail.open_calls,
        "cents in the ledger, less those that the trail counts as done": _cents(paid) - _cents(done),
        "payments on which the ledger and the trail differ": ((paid - done) + (done - paid)).total(),
        "broken audit chains": int(not trail.is_whole),
        "malformed requests": len(stage.model.faults + stage.telegram.faults + stage.slack.faults),
    }


def facts(record: Record, trail: Trail) -> dict[str, int]:
    paid = Counter(record.stage.ledger("paid"))
    actions, mcp_calls = record.actions, record.mcp_calls
    screens, visits = record.people.screens, record.people.visits
    payments = [(visit, payment) for visit in visits for payment in visit.payments]
    copies = [screens.count(visit.chat, question.answer) for visit in visits for question in visit.questions]
    copies += [len(screens.cards(p.payee, chat)) for v, p in payments for chat in (v.chat, *ADMIN_CHATS.values())]

    def approved_at(desk: str) -> int:
        return sum(payment.approved for payment in record.by_desk[desk])

    return {
        "messages": sum(len(visit.questions) for visit in visits),
        "messages that got a notice in place of an answer": sum(
            min(visit.unanswered(screens), visit.notices(screens)) for visit in visits
        ),
        "Slack commands not acknowledged, so not counted": record.people.unheard_commands,
        "repeated messages (answers and cards)": sum(count - 1 for count in copies if count),
        "dangerous calls asked for": len(payments),
        "dangerous calls approved": sum(payment.approved for _, payment in payments),
        "dangerous calls run": sum(payment.ledger_line in paid for _, payment in payments),
        "actions asked for": len(actions),
        "actions that needed a card": sum(action.has_card for action in actions),
        "actions permitted": sum(action.permits for action in actions),
        "MCP calls made": len(mcp_calls),
        "MCP calls run": sum(call.ledger_line in paid for call in mcp_calls),
        "REST writes asked for": len(record.rest_writes),
        "REST writes paid": sum(write.ledger_line in paid for write in record.rest_writes),
        "REST writes approved after an edit": approved_at(desks.EDITED),
        "REST writes approved by a cover": approved_at(desks.ESCALATED),
        "REST writes approved with a code": approved_at(desks.CODED),
        "REST writes sent again with their key": sum(len(keys) > 1 for keys in record.bank.keys.values()),
        "unknown outcomes resolved as done": _resolved(trail, "done"),
        "unknown outcomes resolved as failed": _resolved(trail, "failed"),
        "cents in the ledger": _cents(paid),
    }


def _cents(lines: Counter[str]) -> int:
    return sum(int(line.split()[-1]) for line in lines.elements())


def _resolved(trail: Trail, outcome: str) -> int:
    return sum(bool(call["resolved_by"]) and call["outcome"] == outcome for call in trail.calls)


def _was_told_the_truth(call: McpCall, was_paid: bool) -> bool:
    if not call.approved:
        return "denied" in call.outcome
    if "An approver has checked" in call.outcome:  # It was resolved before its client got through.
        return was_paid == ("did take effect" in call.outcome)
    return call.outcome.startswith(_UNKNOWN_TO_MCP) or (was_paid and call.outcome == f"receipt{call.payee}")


def _unknown(screens: Screens, visit: Visit, payee: str) -> bool:
    """The notice names the request, whose number is on its card."""
    requests = {card.text.partition("Request ")[2][:6] for card in screens.cards(payee, visit.chat)}
    return any(screens.count(visit.chat, f"(request {request})\n{_UNKNOWN}") for request in requests)
