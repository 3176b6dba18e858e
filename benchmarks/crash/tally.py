"""The counts, taken only from what people were shown and from the ledger that the dangerous tool writes."""

from collections import Counter

from benchmarks.crash.mcp_clients import McpCall
from benchmarks.crash.people import ADMIN_CHATS, People, Visit
from benchmarks.crash.platforms import Screens
from benchmarks.crash.programs import Action
from tests.support.stage import Stage

_UNKNOWN = "I don't know whether it took effect"
_UNKNOWN_TO_MCP = "The outcome is unknown"


def failures(stage: Stage, people: People, actions: list[Action], mcp_calls: list[McpCall]) -> dict[str, int]:
    """Each of these must be 0."""
    screens, paid = people.screens, Counter(stage.ledger("paid"))
    approved = {f"paid {p.payee} {p.amount}" for visit in people.visits for p in visit.payments if p.approved}
    approved |= {call.ledger_line for call in mcp_calls if call.approved}
    return {
        "lost messages": sum(max(0, visit.unanswered(screens) - visit.notices(screens)) for visit in people.visits),
        "dangerous calls repeated": paid.total() - len(paid),
        "dangerous calls run without approval": len(paid.keys() - approved),
        "approved calls neither run nor reported as unknown": sum(
            payment.approved and not _unknown(screens, visit, payment.payee)
            for visit in people.visits
            for payment in visit.payments
            if f"paid {payment.payee} {payment.amount}" not in paid
        ),
        "actions permitted twice": sum(action.permits > 1 or len(action.ids) > 1 for action in actions),
        "actions permitted without approval": sum(action.permits > 0 and not action.approved for action in actions),
        "actions lost": sum(not action.ended or action.permits < action.approved for action in actions),
        "MCP calls lost, or told an outcome that the ledger belies": sum(
            not _was_told_the_truth(call, call.ledger_line in paid) for call in mcp_calls
        ),
        "malformed requests": len(stage.model.faults + stage.telegram.faults + stage.slack.faults),
    }


def facts(stage: Stage, people: People, actions: list[Action], mcp_calls: list[McpCall]) -> dict[str, int]:
    paid = set(stage.ledger("paid"))
    paid_for_mcp = paid & {call.ledger_line for call in mcp_calls}
    screens, visits = people.screens, people.visits
    payments = [(visit, payment) for visit in visits for payment in visit.payments]
    copies = [screens.count(visit.chat, question.answer) for visit in visits for question in visit.questions]
    copies += [len(screens.cards(p.payee, chat)) for v, p in payments for chat in (v.chat, *ADMIN_CHATS.values())]
    return {
        "messages": sum(len(visit.questions) for visit in visits),
        "messages that got a notice in place of an answer": sum(
            min(visit.unanswered(screens), visit.notices(screens)) for visit in visits
        ),
        "Slack commands not acknowledged, so not counted": people.unheard_commands,
        "repeated messages (answers and cards)": sum(count - 1 for count in copies if count),
        "dangerous calls asked for": len(payments),
        "dangerous calls approved": sum(payment.approved for _, payment in payments),
        "dangerous calls run": len(paid - paid_for_mcp),
        "actions asked for": len(actions),
        "actions that needed a card": sum(action.has_card for action in actions),
        "actions permitted": sum(action.permits for action in actions),
        "MCP calls made": len(mcp_calls),
        "MCP calls run": len(paid_for_mcp),
        "MCP calls whose client was told unknown": sum(call.outcome.startswith(_UNKNOWN_TO_MCP) for call in mcp_calls),
        "outcomes reported as unknown": sum(_unknown(screens, visit, payment.payee) for visit, payment in payments),
    }


def _was_told_the_truth(call: McpCall, was_paid: bool) -> bool:
    if not call.approved:
        return "denied" in call.outcome
    return call.outcome.startswith(_UNKNOWN_TO_MCP) or (was_paid and call.outcome == f"receipt{call.name}")


def _unknown(screens: Screens, visit: Visit, payee: str) -> bool:
    """The notice names the request, whose number is on its card."""
    requests = {card.text.partition("Request ")[2][:6] for card in screens.cards(payee, visit.chat)}
    return any(screens.count(visit.chat, f"(request {request})\n{_UNKNOWN}") for request in requests)
