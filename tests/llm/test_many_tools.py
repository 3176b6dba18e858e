"""Which of many tools a request offers."""

import asyncio
from pathlib import Path

import pytest

from bot.agent.context import lookup_tool
from bot.core.history import AnsweredCall, AssistantMessage, Exchange, UserMessage
from bot.llm.base import Force
from tests.llm.samples import chat_only, offered, respond, turn
from tools import Context
from tools._host import ToolSpec

SUBJECTS = {
    "book": "Book a meeting room by floor and hour.",
    "track": "查询快递包裹的物流状态。",
    "listOpenInvoices": "Shows what is unpaid.",
    "get_weather": "The weather in a city.",
    "calculator": "Evaluate an expression.",
}
SPECS = tuple(
    ToolSpec(name, description, {"type": "object"})
    for name, description in ({f"report_{i}": f"Report sales figure {i}." for i in range(300)} | SUBJECTS).items()
)
LOOKUP = lookup_tool(lambda account: asyncio.sleep(0, MANY))
CONTEXT = Context(user="telegram:1", chat="telegram:1", folder=Path(), call_id="1")
MANY = (*SPECS, LOOKUP)


@pytest.fixture
def offer(server, start):
    async def names(*exchanges, tools=MANY, may_call=True, **settings):
        await respond(await start(**settings), *exchanges, tools=tools, may_call=may_call)
        return offered(server.requests[0] if may_call is not True else server.requests[-1])

    return names


async def test_the_lookup_is_hidden_when_nothing_is_left_out(offer):
    assert await offer(tools=(LOOKUP, *SPECS[:3]), BOT_MAX_TOOLS=3) == ["report_0", "report_1", "report_2"]


@chat_only
async def test_the_cap_and_the_window_both_limit_the_tools(offer):
    assert len(await offer()) == 64
    assert len(await offer(BOT_MAX_TOOLS=128)) == 128
    assert 10 < len(await offer(BOT_CONTEXT_TOKENS=2000)) < 30


@chat_only
@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("please get me some rooms booked", "book"),
        ("我的快递到哪了", "track"),
        ("any open invoice?", "listOpenInvoices"),
        ("上海明天会下雨吗", "get_weather"),
        ("Which is warmer, Oslo or Lima?", "get_weather"),
        ("北京冷吗", "get_weather"),
        ("What's 17 * 23?", "calculator"),
        ("show report 211", "report_211"),
    ],
)
async def test_the_relevant_tool_is_offered(offer, question, name):
    assert await offer(turn(1, question, answer=""), BOT_MAX_TOOLS=2) == [name, LOOKUP.name]


@chat_only
async def test_a_follow_up_is_offered_the_same_tools_in_the_same_order(offer):
    first = await offer(turn(1, "book a room", answer=""))
    assert await offer(turn(1, "book a room"), turn(2, "yes, go on", answer="")) == first
    assert first == [spec.name for spec in MANY if spec.name in first]


@pytest.mark.parametrize("name", ["report_299", LOOKUP.name])
async def test_a_forced_tool_is_always_offered(offer, name):
    assert name in await offer(turn(1, "book a room", answer=""), may_call=Force(name), BOT_MAX_TOOLS=2)


async def test_what_the_lookup_found_is_offered_from_then_on(offer):
    result = await LOOKUP.run(LOOKUP.validate({"need": "unpaid invoices"}), CONTEXT)
    looked = AssistantMessage("", (AnsweredCall("a", LOOKUP.name, "{}", result),))
    exchange = Exchange(1, UserMessage("report who owes us"), (looked,))
    assert "listOpenInvoices" in await offer(exchange, BOT_MAX_TOOLS=2)
    assert "listOpenInvoices" in await offer(exchange, turn(2, "and now?", answer=""), BOT_MAX_TOOLS=2)


async def test_the_lookup_says_when_nothing_matches():
    assert (await LOOKUP.run({"need": "xylophone"}, CONTEXT)).startswith("No tool matches")
