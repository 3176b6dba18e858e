import asyncio
import enum
import functools
import json
import sqlite3
import sys
import threading
import uuid
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, BaseModel, Field, SecretStr, Strict

from tools import Context, ToolError, tool
from tools._api.tool import definition


class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"


class Address(BaseModel):
    city: str
    floor: int = 0


@tool(approval=True, timeout=60)
async def refund(order: str, cents: int, context: Context, reason: Literal["late", "broken"] = "late") -> str:
    """Refund an order.

    Args:
        order: The order number,
            as printed.
        cents: The amount.
    """
    return f"{order} {cents} {reason} {context.call_id}"


def taking(hint, *default, **options):
    def echo(value: hint):
        """Echo."""
        return repr(value)

    echo.__defaults__ = default or None
    return definition(tool(**options)(echo))


def test_the_schema_comes_from_the_signature_and_docstring():
    found = definition(refund)
    assert (found.name, found.description) == ("refund", "Refund an order.")
    assert (found.approvals, found.repeatable, found.timeout) == (1, False, 60)
    assert found.parameters == {
        "type": "object",
        "additionalProperties": False,
        "required": ["order", "cents"],
        "properties": {
            "order": {"type": "string", "description": "The order number, as printed."},
            "cents": {"type": "integer", "description": "The amount."},
            "reason": {"type": "string", "enum": ["late", "broken"], "default": "late"},
        },
    }
    assert "title" not in json.dumps(taking(Address).parameters)


async def test_the_function_can_still_be_called_directly(context):
    assert await refund("A", 5, context) == "A 5 late call-1"


def test_arguments_are_converted_and_defaults_filled_in():
    assert definition(refund).validate({"order": "A", "cents": "5"}) == {"order": "A", "cents": 5, "reason": "late"}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"order": "A"}, "cents: Field required"),
        ({"order": "A", "cents": 1.5}, "cents: "),
        ({"order": "A", "cents": 1, "reason": "none"}, "'late' or 'broken'"),
        ({"order": "A", "cents": 1, "extra": 1}, "extra: "),
        ({"order": "A", "cents": 1, "context": {}}, "context: "),
        ({"order": "A", "cents": 1, "field_1": 900}, "field_1: "),
        ({"order": "half \ud83d", "cents": 1}, "half of a character"),
        (["A", 1], "arguments: "),
    ],
)
def test_bad_arguments_are_named(arguments, named):
    with pytest.raises(ToolError, match=named):
        definition(refund).validate(arguments)


@pytest.mark.parametrize(
    ("hint", "sent", "received"),
    [
        (Decimal, 19.99, Decimal("19.99")),
        (Decimal, "0.10", Decimal("0.10")),
        (int, 10**30, 10**30),
        (Annotated[date, Strict()], "2026-01-02", date(2026, 1, 2)),
        (Speed, "fast", Speed.FAST),
        (Address, {"city": "上海"}, Address(city="上海")),
        (tuple[int, int], [1, 2], (1, 2)),
        (set[int], [8, 0, 16], {0, 8, 16}),
        (dict[str, int], {"a": 1}, {"a": 1}),
    ],
)
def test_the_stored_form_gives_the_function_python_values(hint, sent, received):
    found = taking(hint, approval=lambda value: value == received)
    assert found.approvals(json.loads(json.dumps(found.validate({"value": sent}))), None) == 1


@pytest.mark.parametrize(
    ("hint", "default", "stored"),
    [(str, None, None), (Speed, "slow", "slow"), (Decimal, 5, "5"), (int, Field(3, gt=0), 3), (list[int], [], [])],
)
def test_defaults_work_as_people_write_them(hint, default, stored):
    assert taking(hint, default).validate({}) == {"value": stored}


async def test_a_generated_default_is_fixed_before_approval(context):
    found = taking(str, Field(default_factory=lambda: uuid.uuid4().hex))
    stored = found.validate({})
    assert await found.run(stored, context) == repr(stored["value"])


@pytest.mark.parametrize(
    ("hint", "sent"),
    [
        (float, float("nan")),
        (float, "inf"),
        (Decimal, "NaN"),
        (Address, {"city": "a", "flor": 3}),
        (Annotated[int, AfterValidator(lambda cents: cents * 100)], 5),
        (SecretStr, "would be stored as stars"),
        (Annotated[str, AfterValidator(lambda key: {}[key])], "the validator breaks"),
    ],
)
def test_a_value_that_would_not_run_as_shown_is_refused(hint, sent):
    with pytest.raises(ToolError):
        taking(hint).validate({"value": sent})


@pytest.mark.parametrize(
    ("hint", "sent", "advice"),
    [
        *((int, sent, "no thousands separator") for sent in (True, "1,234", "1.000", "1e3")),
        *((hint, sent, "1200.50") for hint in (float, Decimal) for sent in ("1,234", "1.234,50")),
        *((hint, sent, "2030-01-31") for hint in (date, datetime) for sent in (86400, "1893456000", "01/02/2030")),
        (datetime, "20300102", "2030-01-31"),
        (time, 930, "14:30"),
        (timedelta, 90, "PT1H30M"),
        (timedelta, "P1M", "P30D"),
        (float | None, False, "false is unclear"),
        (list[Address], [{"city": "Oslo", "floor": True}], "floor: true is unclear"),
        (dict[date, int], {"86400": 1}, "2030-01-31"),
    ],
)
def test_an_amount_or_date_that_would_be_guessed_is_refused_with_the_form_to_use(hint, sent, advice):
    with pytest.raises(ToolError, match=advice):
        taking(hint).validate({"value": sent})


@pytest.mark.parametrize(
    ("hint", "sent", "stored"),
    [
        (float, "1e3", 1000),
        (Decimal, 1.234, "1.234"),
        (int | bool, True, True),
        (datetime, "2030-01-02 14:30", "2030-01-02T14:30:00"),
        (timedelta, "P400DT5M", "P1Y35DT5M"),
    ],
)
def test_a_clear_amount_or_date_is_taken_and_so_is_its_stored_form(hint, sent, stored):
    found = taking(hint)
    assert found.validate({"value": sent}) == found.validate({"value": stored}) == {"value": stored}


async def test_arguments_that_went_stale_while_waiting_mean_that_nothing_happened(context):
    in_stock = {"tea"}

    def stocked(item):
        if item not in in_stock:
            raise ValueError("sold out")
        return item

    @tool(approval=True)
    def order(item: Annotated[str, AfterValidator(stocked)]):
        """Order an item."""

    approved = definition(order).validate({"item": "tea"})
    in_stock.clear()
    with pytest.raises(ToolError, match=r"no longer valid.*sold out"):
        await definition(order).run(approved, context)


async def test_parameters_may_have_names_that_pydantic_uses(use):
    @tool
    def export(schema: str, *, model_config: int, _copy: bool = False):
        """Export."""
        return [schema, model_config, _copy]

    assert await use(export, schema="s", model_config=1) == '["s", 1, false]'


@dataclass
class Receipt:
    total: Decimal
    day: date


class Order:
    def __init__(self, **fields):
        vars(self).update(fields)


@pytest.mark.parametrize(
    ("result", "text"),
    [
        (None, "Done."),
        ("文", "文"),
        (0, "0"),
        ({"城": [1]}, '{"城": [1]}'),
        (Receipt(Decimal("1.10"), date(2026, 1, 2)), '{"total": "1.10", "day": "2026-01-02"}'),
        (b"\xff", '"_w=="'),
        ([Order(number=7, lines=[Order(sku="a")], _session="private")], '[{"number": 7, "lines": [{"sku": "a"}]}]'),
        ({"a": 1}.items(), '[["a", 1]]'),
        (KeyError("gone"), "\"'gone'\""),
    ],
)
async def test_results_become_text(use, result, text):
    @tool
    def give():
        """Give."""
        return result

    assert await use(give) == text


@pytest.mark.parametrize("fetch", [sqlite3.Cursor.fetchall, iter])
async def test_database_rows_give_their_values(use, fetch):
    @tool
    def stock():
        """List the stock."""
        database = sqlite3.connect(":memory:")
        database.row_factory = sqlite3.Row
        return fetch(database.execute("SELECT 'walnuts' AS item, 7 AS count"))

    assert await use(stock) == '[{"item": "walnuts", "count": 7}]'


async def test_objects_that_refer_to_each_other_do_not_fail_a_call_that_has_run(use):
    order = Order(number=7319)
    order.lines = [Order(order=order)]

    @tool
    def give():
        """Give."""
        return order

    assert "7319" in await use(give)


def test_an_approval_function_takes_the_arguments_it_names():
    @tool(approval=lambda cents: 2 if cents > 1000 else cents > 10)
    def pay(payee: str, cents: int = 50):
        """Pay."""

    found = definition(pay)
    assert [found.approvals({"payee": "a", "cents": cents}, None) for cents in (1, 50, 5000)] == [0, 1, 2]
    assert taking(int, approval=lambda **values: values["value"]).approvals({"value": 3}, None) == 3


@pytest.mark.parametrize("answer", [None, "yes", -1])
def test_an_unclear_answer_from_an_approval_function_is_not_taken_as_none_needed(answer):
    with pytest.raises(TypeError, match="approval must be"):
        taking(int, approval=lambda value: answer).approvals({"value": 1}, None)


def undocumented(): ...


def untyped(value):
    """Doc."""


def starred(*values: int):
    """Doc."""


def yielding():
    """Doc."""
    yield


async def decide(value):
    return True


@pytest.mark.parametrize(
    ("define", "advice"),
    [
        (lambda: tool(undocumented), "needs a docstring"),
        (lambda: tool(untyped), "needs a type annotation"),
        (lambda: tool(starred), "by name"),
        (lambda: tool(yielding), "cannot yield"),
        (lambda: tool(lambda: 1), "ASCII letters"),
        (lambda: tool(True), "options by name"),
        (lambda: taking(int, timeout=0), "positive number"),
        (lambda: taking(int, approval="yes"), "approval must be"),
        (lambda: taking(int, approval=decide), "cannot be async"),
        (lambda: taking(int, approval=lambda amount: True), r"by name \(value\)"),
    ],
)
def test_a_mistake_is_reported_when_the_tool_is_defined(define, advice):
    with pytest.raises(TypeError, match=advice):
        define()


async def test_other_decorators_work_below_tool(use):
    def logged(function):
        return functools.wraps(function)(lambda **values: function(**values))

    @tool
    @logged
    async def double(value: int):
        """Double."""
        return value * 2

    @tool
    @functools.cache
    def token():
        """Token."""
        return uuid.uuid4().hex

    assert await use(double, value=2) == "4"
    assert await use(token) == await use(token)
    with pytest.raises(TypeError, match="above the other decorators"):
        definition(logged(double))


async def test_blocking_tools_do_not_wait_for_a_free_thread(use):
    everyone = threading.Barrier(50)

    @tool
    def meet():
        """Meet."""
        return everyone.wait(timeout=20)

    assert len(set(await asyncio.gather(*(use(meet) for _ in range(50))))) == 50


@pytest.mark.parametrize("error", [SystemExit, StopIteration, KeyboardInterrupt, asyncio.CancelledError])
async def test_no_exception_in_a_blocking_tool_ends_or_hangs_the_bot(use, error):
    @tool
    def fail():
        """Fail."""
        raise error

    with pytest.raises(RuntimeError, match=error.__name__):
        await use(fail)


async def test_exiting_in_an_async_tool_does_not_end_the_bot(use):
    @tool
    async def leave():
        """Leave."""
        sys.exit(3)

    with pytest.raises(RuntimeError, match="SystemExit"):
        await use(leave)


async def test_an_error_in_a_thread_keeps_its_type_and_cause(use):
    @tool
    def fetch():
        """Fetch."""
        raise ToolError("down") from ConnectionError()

    with pytest.raises(ToolError) as raised:
        await use(fetch)
    assert isinstance(raised.value.__cause__, ConnectionError)


async def test_a_preview_and_an_approval_function_take_any_of_the_arguments_and_a_context(tmp_path):
    async def show(order, about: Context):
        return f"{order} for {about.user}"

    @tool(approval=lambda cents, context: cents + len(context.chat), preview=show)
    def refund(order: str, cents: int) -> None:
        """Refund."""

    arguments, context = {"order": "A-1", "cents": 1}, Context(user="ann", chat="ab", folder=tmp_path, call_id="1")
    assert await definition(refund).preview(arguments, context) == "A-1 for ann"
    assert definition(refund).approvals(arguments, context) == 3


@pytest.mark.parametrize("option", [{"destinations": "value"}, {"destinations": ["to"]}, {"preview": lambda to: to}])
def test_an_option_that_names_no_argument_is_refused(option):
    with pytest.raises(TypeError, match="value"):
        taking(int, **option)


def test_a_tool_is_idempotent_only_if_it_says_so():
    @tool(idempotent=True)
    def wire(context: Context):
        """Wire money."""

    @tool
    def post():
        """Post a cheque."""

    assert definition(wire).idempotent
    assert not definition(wire).repeatable
    assert not definition(post).idempotent
