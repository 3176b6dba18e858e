"""The pure function at the heart of the loop."""

import pytest

from bot.agent.steps import TurnAction, TurnStep, next_deadline, next_steps
from bot.core.call import Call, CallState, Origin
from bot.core.records import Attachment, Person, Route, Turn
from bot.gate.steps import CallStep

NOW = 100


def turn(name, position=0, **fields):
    sender = Person("telegram:1", "A")
    return Turn(id=name, route=Route("telegram", "1"), sender=sender, text="", prompt="", position=position, **fields)


def call(of, state, **fields):
    fields = {"expires_at": 200} | fields
    origin = Origin("turn", of, Route("telegram", "1"), Person("telegram:1", "A"))
    return Call(id=f"{of}-{state}", origin=origin, tool="", arguments="{}", state=CallState(state), **fields)


@pytest.mark.parametrize(
    ("record", "step"),
    [
        (call("a", "waiting", due_at=150), None),
        (call("a", "waiting", due_at=NOW), "remind"),
        (call("a", "waiting", due_at=0), None),
        (call("a", "waiting", due_at=50, expires_at=NOW), "expire"),
        (call("a", "ready"), "run"),
        (call("a", "ready", due_at=101), None),
        (call("a", "running"), "recover"),
    ],
)
def test_a_calls_state_and_deadlines_decide_its_step(record, step):
    assert next_steps([turn("a", 1)], [record], set(), NOW) == ([CallStep(step, record)] if step else [])


def test_nothing_that_is_being_worked_on_is_started_again():
    assert next_steps([turn("a", 1), turn("b")], [call("a", "running")], {"a-running"}, NOW) == []
    assert next_steps([turn("a", 1), turn("b")], [], {"a"}, NOW) == []


def test_the_queue_is_served_in_order_of_arrival():
    assert next_steps([turn("a"), turn("b")], [], set(), NOW) == [TurnStep(TurnAction.ASK_MODEL, turn("a"))]


def test_a_parked_turn_is_passed_over_but_not_while_another_of_its_calls_runs():
    turns, waiting = [turn("a", 1), turn("b")], call("a", "waiting")
    assert next_steps(turns, [waiting], set(), NOW) == [TurnStep(TurnAction.ASK_MODEL, turn("b"))]
    assert next_steps(turns, [waiting, call("a", "running")], {"a-running"}, NOW) == []


def test_a_resumed_turn_waits_for_the_active_one_and_goes_before_the_queue():
    assert next_steps([turn("resumed", 1), turn("active", 2), turn("queued")], [], {"active"}, NOW) == []
    assert next_steps([turn("resumed", 1), turn("queued")], [], set(), NOW) == [
        TurnStep(TurnAction.ASK_MODEL, turn("resumed", 1))
    ]


def test_attachments_are_fetched_first_once_the_whole_message_is_there():
    album = turn("a", attachments=(Attachment("photo", "a.jpg"),), due_at=101)
    assert next_steps([album, turn("b")], [], set(), NOW) == []
    assert next_steps([album, turn("b")], [], set(), 101) == [TurnStep(TurnAction.FETCH_ATTACHMENTS, album)]


def test_the_next_deadline_is_the_earliest_that_is_still_ahead():
    assert next_deadline([turn("a", due_at=90)], [call("a", "waiting", due_at=150)], NOW) == 150
    assert next_deadline([], [call("a", "waiting")], NOW) == 200
    assert next_deadline([], [call("a", "running")], NOW) is None
