"""Tools, people and policies for judging calls with no store and no platform."""

import json
from decimal import Decimal

from bot.core.call import Call, CallState, Origin
from bot.core.records import Person, route_to
from bot.gate.policies import Policies
from bot.policy.policy import Policy
from bot.settings.chat import ChatSettings
from tools import tool
from tools._host import Catalogue, Toolbox, built

ADMIN, FAY, FINN, SAM, SAM_ON_SLACK, NOBODY = (
    "telegram:1",
    "telegram:2",
    "telegram:3",
    "telegram:101",
    "slack:U8",
    "telegram:9",
)
ROLES = f"""
[roles]
support = ["{SAM}+{SAM_ON_SLACK}"]
finance = ["{FAY}", "{FINN}"]
security = ["{FAY}"]
"""
NOW = 1_800_000_000
"""A Friday, at 08:00 UTC."""


@tool(approval=True, destinations=["order"])
def refund(order: str, cents: int, fee: Decimal = Decimal(0), memo: str | None = None, tags: list[str] = []) -> str:  # noqa: B006
    """Refund an order."""
    return order


@tool
def report(order: str) -> str:
    """Describe an order."""
    return order


TOOLS = {"refund": built(refund), "report": built(report)}


def entry(kind, name, *lines, tools="refund"):
    return "\n".join(["", f"[[{kind}]]", f'name = "{name}"', f'tools = ["{tools}"]', *lines, ""])


def rule(name, *lines, **more):
    return entry("rule", name, *lines, **more)


def limit(name, *lines, window="24h", **more):
    return entry("limit", name, f'window = "{window}"', *lines, **more)


def free(name="free", *lines, **more):
    return rule(name, "approve = 0", "exposed = 0", *lines, **more)


def settings(**more):
    return ChatSettings.load({"BOT_ADMINS": ADMIN, "BOT_ALLOWED": NOBODY} | more)


def policy_of(text, roles=ROLES, **more):
    return Policy(settings(**more), ["telegram", "slack"], roles + text)


def read(path):
    """As start-up does."""
    return Policies(settings(), ["telegram"], Toolbox(Catalogue(TOOLS, {"send_email": "SMTP_HOST"}))).read(path)


def call_of(account=SAM, name="refund", exposure=None, **arguments):
    given = {"order": "A-10001"} | ({"cents": 100} if name == "refund" else {}) | arguments
    return Call(
        id="c",
        origin=Origin("turn", "t", route_to(account), Person(account, "Somebody")),
        tool=name,
        arguments=json.dumps(TOOLS[name].validate(given)),
        state=CallState.READY,
        tool_approvals=TOOLS[name].approvals,
        exposure=exposure,
    )
