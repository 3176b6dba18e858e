import json

from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.llm.base import Meter, ModelRequest
from tools._api.tool import definition, tool


@tool
def pay(to: str, cents: int, note: str = "") -> None:
    """Send money to someone."""


@tool
def balance() -> None:
    """Show the balance."""


@tool
def read_file(path: str) -> None:
    """Read a file."""


@tool
def convert(source: str, target: str) -> None:
    """Give an exchange rate."""


TOOLS = tuple(map(definition, (pay, balance, read_file, convert)))
SCHEMAS = {each.name: each.parameters for each in TOOLS}
PAY = '{"name": "pay", "arguments": {"to": "Ann", "cents": 5}}'
PAID = ("pay", {"to": "Ann", "cents": 5})


def written(name, **arguments):
    return json.dumps({"name": name, "arguments": arguments})


def answered(name, result, **arguments):
    return AssistantMessage("", (AnsweredCall(f"id-{name}", name, json.dumps(arguments), result),))


async def ask(model, *messages, tools=TOOLS, may_call=True, meter=None, show=lambda draft: None):
    history = tuple(UserMessage(m) if isinstance(m, str) else m for m in messages or ["Pay Ann 5 cents"])
    return await model.complete(ModelRequest("Today is 2030-01-02.", history, tools, may_call), meter or Meter(), show)


def calls(completion):
    return [(call.name, json.loads(call.arguments)) for call in completion.calls]
