import json

import pytest

from bot.core.history import AssistantMessage
from bot.llm.base import Force
from bot.llm.prompted import Cautious, ToolMode
from tests.prompted.samples import PAID, PAY, TOOLS, answered, ask, calls, written
from tests.support.fake_model import Reply, transcript
from tools._tool import definition, tool

READ = answered("read_file", "Ann is owed 5 cents.", path="debts.txt")
SENT = answered("pay", "Receipt 77.", to="Ann", cents=5, note="")


@pytest.fixture
def model(endpoint):
    return Cautious(ToolMode(endpoint, "prompt"))


@pytest.mark.parametrize(
    ("history", "call"),
    [
        (["Pay Ann"], PAY),
        (["Pay 5 cents"], PAY),
        (["Pay Ann 5 cents"], written("pay", to="Ann")),
        (["Pay Ann 5 cents"], written("wire", to="Ann")),
        (["Who painted the Mona Lisa?"], written("convert", source="EUR", target="USD")),
        (["Pay Ann 5 cents", SENT], PAY),
        (["Pay Ann 5 cents", SENT], written("pay", to="Ann", cents=77)),
        (["Pay Ann 5 cents", SENT], written("read_file", path="ann.txt")),
        (["Pay Ann 5 cents", answered("pay", "Error: no funds", to="Ann", cents=5)], PAY),
    ],
)
async def test_a_needless_call_gives_way_to_an_answer(server, model, history, call):
    server.will(Reply(call), Reply("Here is my answer."))
    reply = await ask(model, *history)
    assert (reply.text, reply.calls) == ("Here is my answer.", ())


@pytest.mark.parametrize(
    ("history", "call"),
    [
        (["Pay Ann five cents"], PAY),
        (["给安转五分钱"], PAY),
        (["How am I doing?"], written("balance")),
        (["Dollars in euros?"], written("convert", source="USD", target="EUR")),
        (["Pay Ann 5 cents"], written("pay", to="Ann", cent=5)),
        (["Settle debts.txt", READ], PAY),
        (["How am I doing?", answered("find_tools", "- balance: The balance.", need="money")], written("balance")),
        (["Pay Ann 5 cents", answered("pay", "Error: cents must be positive", to="Ann", cents=-5)], PAY),
        (["Pay Ann 5 cents", SENT, AssistantMessage("Done."), "Again"], PAY),
    ],
)
async def test_a_call_with_grounds_goes_ahead(server, model, history, call):
    server.will(Reply(call))
    assert calls(await ask(model, *history)) == [tuple(json.loads(call).values())]
    assert len(server.requests) == 1


async def test_only_the_needless_calls_of_a_batch_are_dropped(server, model):
    server.will(Reply(f"[{PAY}, {written('wire')}, {PAY}]"))
    assert calls(await ask(model)) == [PAID]


async def test_a_forced_call_is_not_second_guessed(server, model):
    server.will(Reply(PAY))
    assert calls(await ask(model, "Surprise me", may_call=Force())) == [PAID]


async def test_a_model_that_calls_for_as_long_as_it_sees_calls_is_shown_only_the_results(server, model):
    server.override = lambda request: Reply(PAY if "tool_call" in transcript(request) else "Paid.")
    reply = await ask(model, "Pay Ann 5 cents", SENT)
    assert (reply.text, len(server.requests)) == ("Paid.", 2)
    assert "Receipt 77." in transcript(server.requests[-1], "user")


@tool
def refund(receipt: int) -> None:
    """Undo a payment, by a receipt from read_file."""


@pytest.mark.parametrize(
    ("name", "arguments", "meant"),
    [
        ("refund", {"path": "receipts.txt"}, "read_file"),
        ("refund", {"path": "receipts.txt", "receipt": 5}, "refund"),
        ("refund", {"to": "Ann", "cents": 5}, "refund"),
        ("convert", {"path": "receipts.txt"}, "convert"),
    ],
)
async def test_a_call_goes_to_the_first_step_only_if_it_has_that_steps_arguments(server, model, name, arguments, meant):
    server.will(Reply(written(name, **arguments)))
    reply = await ask(model, "Refund Ann's 5 cents, see receipts.txt", tools=(*TOOLS, definition(refund)))
    assert calls(reply) == [(meant, arguments)]
