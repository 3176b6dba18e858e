"""No history and no budget gives a malformed request."""

import asyncio
import itertools
import json
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.agent.context import lookup_tool
from bot.agent.context.responder import FittingResponder
from bot.core.history import AnsweredCall, AssistantMessage, Exchange, UserMessage
from bot.core.records import Summary
from bot.llm.base import Failure, Force, ModelError
from bot.llm.prompted import ToolMode
from tests.llm.samples import TOOLS, respond
from tests.support.fake_model import content, transcript
from tools._host import ToolSpec

MANY = (*TOOLS, lookup_tool(tuple), *(ToolSpec(f"tool_{i}", "Do a thing. " * 5, {}) for i in range(150)))
ids = (f"id{number}" for number in itertools.count())


def repeated(*counts):
    return st.builds(str.__mul__, st.sampled_from(["word ", "汉字😀", '"\\\n']), st.sampled_from(counts))


texts = repeated(1, 20, 100, 300, 5000)
calls = st.builds(
    lambda text, result: AnsweredCall(next(ids), "counter", json.dumps({"text": text}), result),
    repeated(1, 1, 1000),
    texts | st.just(""),
)
extras = st.just({}) | texts.map(lambda text: {"source": "127.0.0.1 scripted", "fields": {"reasoning_content": text}})
rounds = st.builds(AssistantMessage, st.just("") | texts, st.lists(calls, min_size=1, max_size=3).map(tuple), extras)
answers = st.lists(st.builds(AssistantMessage, texts | st.just("")), max_size=1)
questions = st.builds(UserMessage, texts, st.sampled_from([(), (), (Path("gone.jpg"),)]))
turns = st.tuples(questions, st.lists(rounds, max_size=2), answers)


async def test_no_history_and_no_budget_gives_a_malformed_request(server, endpoint):
    loop, outcomes = asyncio.get_running_loop(), set()

    @settings(max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(
        history=st.lists(turns, min_size=1, max_size=3) | st.lists(turns, min_size=8, max_size=12),
        notes=st.just("") | texts,
        window=st.sampled_from([300, 32_000]) | st.integers(2000, 8000),
        tools=st.sampled_from([2, 20, len(MANY)]),
        may_call=st.sampled_from([True, True, False, Force("weigh")]),
        mode=st.sampled_from(["native", "prompt"]),
    )
    def check(history, notes, window, tools, may_call, mode):
        exchanges = [
            Exchange(position, question, (*calls, *(answer if position < len(history) else ())))
            for position, (question, calls, answer) in enumerate(history, 1)
        ]
        server.requests.clear()
        responder = FittingResponder(ToolMode(endpoint, mode), window, 128)
        asking = respond(responder, *exchanges, tools=MANY[:tools], may_call=may_call, summary=Summary(notes))
        try:
            summary = asyncio.run_coroutine_threadsafe(asking, loop).result().summary
            outcome = "folded" if summary else "sent"
            assert exchanges[-1].question.text in transcript(server.requests[-1], "user")
            assert not summary or summary.through < len(history)
        except ModelError as error:
            outcome = error.failure
        outcomes.add(outcome)
        assert outcome in ("sent", "folded", Failure.TOO_LONG) or (mode, may_call) == ("prompt", Force("weigh"))
        assert server.faults == []
        for request in server.requests:
            assert_well_formed(request, window)

    await asyncio.to_thread(check)
    assert outcomes >= {"sent", "folded", Failure.TOO_LONG}


def assert_well_formed(request, window):
    """What the server's own checks leave out."""
    roles = [message["role"] for message in request["messages"]]
    follows = {"system": {"user"}, "user": {"assistant"}, "assistant": {"user", "tool"}, "tool": {"tool", "assistant"}}
    assert all(second in follows[first] for first, second in itertools.pairwise(roles))
    assert roles[-1] != "assistant"
    arguments = [call["function"]["arguments"] for m in request["messages"] for call in m.get("tool_calls", ())]
    assert all(isinstance(json.loads(text), dict) for text in arguments)
    parts = [*map(content, request["messages"]), *(m.get("reasoning_content", "") for m in request["messages"])]
    parts += [*arguments, *(tool["function"]["description"] for tool in request.get("tools", ()))]
    assert len("".join(parts).encode()) <= 3 * window
