import asyncio
import dataclasses
import os
import sys

import pytest
from aiohttp import web

from tests.support.fake_services import listening
from tests.support.fake_stripe import KEY, FakeStripe, failure
from tools import ToolError
from tools._api import http
from tools._api.settings import SettingError
from tools._api.tool import OutcomeUnknown
from tools._builtin import money

PAYMENT = {"destination": "acct_1", "amount": "19.99", "currency": "USD"}


@pytest.fixture
async def stripe(monkeypatch):
    fake = FakeStripe()
    async with listening(fake.handle) as url:
        monkeypatch.setenv("STRIPE_API_URL", url)
        monkeypatch.setenv("STRIPE_API_KEY", KEY)
        yield fake


@pytest.fixture
def transfer(stripe, provided):
    limits = {
        "BOT_TRANSFER_LIMIT": "USD:1000, jpy:150000,EUR:900",
        "BOT_TRANSFER_TWO_ADMINS_ABOVE": "USD:100,JPY:15000",
    }
    return provided(money, **limits)["transfer_money"]


@pytest.mark.parametrize(
    ("amount", "currency", "shown", "sent"),
    [
        (19.99, "usd", "19.99", "1999"),
        (0.29, "USD", "0.29", "29"),
        ("1e3", "USD", "1000.00", "100000"),
        (5, "EUR", "5.00", "500"),
        (500.0, "JPY", "500", "500"),
    ],
)
async def test_the_amount_on_the_card_is_the_amount_paid(stripe, transfer, use, amount, currency, shown, sent):
    card = transfer.validate(PAYMENT | {"amount": amount, "currency": currency})
    assert card == transfer.validate(card) == PAYMENT | {"amount": shown, "currency": currency.upper()}
    result = await use(transfer, **card)
    assert result.startswith(f"Transferred {shown} {currency.upper()} to acct_1 (tr_1). This was Stripe's test mode")
    (form,) = stripe.transfers
    assert (form["amount"], form["currency"], form["destination"]) == (sent, currency.lower(), "acct_1")


@pytest.mark.parametrize(
    "bad",
    [
        *({"amount": a} for a in ("1000.01", "0.001", "1." + "0" * 40 + "1", 0, -5, "NaN", "1e9999999", "1e-9999999")),
        *({"amount": a} for a in ("1,50", "1.000", "$5", True, None)),
        {"amount": "10.5", "currency": "JPY"},
        {"amount": "15.000", "currency": "JPY"},
        {"currency": "GBP"},
        {"destination": "Bob"},
        {"destination": "acct_1&amount=9"},
    ],
)
async def test_a_bad_transfer_never_reaches_an_admin(transfer, bad):
    with pytest.raises(ToolError):
        transfer.validate(PAYMENT | bad)


@pytest.mark.parametrize(
    ("amount", "currency", "admins"),
    [("100", "USD", 1), ("100.01", "USD", 2), ("15000", "JPY", 1), ("15001", "JPY", 2), ("0.01", "EUR", 2)],
)
async def test_each_currency_has_its_own_threshold_for_two_admins(transfer, amount, currency, admins):
    assert transfer.approvals(transfer.validate(PAYMENT | {"amount": amount, "currency": currency}), None) == admins


async def test_a_limit_lowered_while_the_call_waited_holds(stripe, transfer, provided, context):
    approved = transfer.validate(PAYMENT)
    stricter = provided(money, BOT_TRANSFER_LIMIT="USD:10")["transfer_money"]
    with pytest.raises(ToolError, match="at most 10 USD"):
        await stricter.run(approved, context)
    assert not stripe.requests


async def test_one_call_pays_once(stripe, transfer, context):
    for call_id in ("first", "first", "second"):
        await transfer.run(PAYMENT, dataclasses.replace(context, call_id=call_id))
    assert [form["metadata[countersign_call]"] for form in stripe.transfers] == ["first", "second"]


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (lambda: failure(400, "invalid_request_error"), ToolError),
        (lambda: failure(429, "invalid_request_error", code="rate_limit"), ToolError),
        (lambda: failure(503, "api_error"), ConnectionError),
        (lambda: web.Response(status=504, text="<html>"), ConnectionError),
        (lambda: web.Response(text="<html>"), ConnectionError),
        (lambda: web.json_response({"id": "tr_1", "description": " " * http.MAX_BYTES}), ConnectionError),
    ],
    ids=["invalid", "rate limit", "unavailable", "gateway", "garbled", "too long"],
)
async def test_only_a_clear_refusal_means_that_no_money_moved(stripe, transfer, use, answer, kind):
    stripe.in_front = answer
    with pytest.raises(kind):
        await use(transfer, **PAYMENT)
    assert stripe.requests == 1


async def test_a_lost_answer_is_found_by_sending_the_call_again(stripe, transfer, use):
    assert transfer.idempotent
    stripe.fault = "drop"
    with pytest.raises(ConnectionError, match="countersign_call is call-1"):
        await use(transfer, **PAYMENT)

    stripe.api_key = "sk_test_rolled"
    with pytest.raises(ToolError, match=r"^Stripe refused STRIPE_API_KEY\.$"):  # No word on whether money moved.
        await use(transfer, **PAYMENT)

    stripe.api_key = KEY
    assert "tr_1" in await use(transfer, **PAYMENT)
    with pytest.raises(OutcomeUnknown, match="may have paid"):
        await use(transfer, **PAYMENT | {"amount": "5"})
    assert len(stripe.transfers) == 1


async def test_a_try_that_overtakes_the_first_is_worth_repeating(stripe, transfer, use):
    stripe.may_finish.clear()
    first = asyncio.create_task(use(transfer, **PAYMENT))
    while not stripe.transfers:
        await asyncio.sleep(0.01)
    with pytest.raises(ConnectionError, match="409"):
        await use(transfer, **PAYMENT)
    stripe.may_finish.set()
    assert await first == await use(transfer, **PAYMENT)
    assert len(stripe.transfers) == 1


@pytest.mark.parametrize(("fault", "kind", "paid"), [("500", OutcomeUnknown, 1), ("no funds", ToolError, 0)])
async def test_an_error_that_stripe_stored_is_the_same_on_every_try(stripe, transfer, use, fault, kind, paid):
    stripe.fault = fault
    for _ in range(2):
        with pytest.raises(kind):
            await use(transfer, **PAYMENT)
    assert len(stripe.transfers) == paid


async def test_no_connection_means_that_no_money_moved(stripe, provided, use, closed_port):
    with pytest.raises(ToolError, match="could not be reached"):
        await use(provided(money, STRIPE_API_URL=f"http://127.0.0.1:{closed_port}")["transfer_money"], **PAYMENT)


async def test_a_transfer_goes_through_the_operators_proxy(stripe, provided, use, closed_port):
    route = {"HTTP_PROXY": os.environ["STRIPE_API_URL"], "STRIPE_API_URL": f"http://127.0.0.1:{closed_port}"}
    await use(provided(money, **route)["transfer_money"], **PAYMENT)
    assert len(stripe.transfers) == 1


async def test_a_proxy_that_opens_no_tunnel_means_that_no_money_moved(stripe, provided, use, closed_port):
    route = {"HTTPS_PROXY": os.environ["STRIPE_API_URL"], "STRIPE_API_URL": f"https://127.0.0.1:{closed_port}"}
    with pytest.raises(ToolError, match="could not be reached"):
        await use(provided(money, **route)["transfer_money"], **PAYMENT)


async def test_a_socks_proxy_means_that_nothing_was_sent(stripe, provided, use, closed_port):
    with pytest.raises(ToolError, match="Nothing was sent: HTTP_PROXY"):
        await use(provided(money, HTTP_PROXY=f"socks5://127.0.0.1:{closed_port}")["transfer_money"], **PAYMENT)


@pytest.mark.parametrize("amount", ["1,200.50", "1.234,50", "1,234", "1.234", "$5"])
async def test_an_amount_as_people_write_it_gets_the_form_that_is_wanted(transfer, amount):
    with pytest.raises(ToolError, match="no thousands separator"):
        transfer.validate(PAYMENT | {"amount": amount})


def test_transfers_are_off_without_a_key(off):
    assert off(money) == ["STRIPE_API_KEY"]


async def test_a_missing_extra_is_named(stripe, provided, monkeypatch):
    monkeypatch.setitem(sys.modules, "stripe", None)
    with pytest.raises(SettingError, match=r"STRIPE_API_KEY.*\[stripe\]"):
        provided(money)


@pytest.mark.parametrize("limit", ["1000", "USD:1,000", "EUR:1.000", "USD:-1", "ISK:100", "USD:1,USD:2", ","])
def test_an_unclear_limit_stops_start_up(provided, limit):
    with pytest.raises(SettingError, match="BOT_TRANSFER_LIMIT"):
        provided(money, BOT_TRANSFER_LIMIT=limit)
