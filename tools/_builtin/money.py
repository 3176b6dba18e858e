"""Transfers from the operator's Stripe balance to a connected account."""

import dataclasses
import importlib
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field, PlainValidator, StringConstraints, WithJsonSchema

from tools import Context, ToolError, tool
from tools._api import http
from tools._api.schema import Currency, Json
from tools._api.settings import Off, Settings, Url, require
from tools._api.threads import in_own_thread
from tools._api.titles import MoneyOption
from tools._api.tool import OutcomeUnknown, Tool, TurnedAway, built

SECONDS = 45
# Stripe counts some currencies in other units than ISO 4217 does, and a wrong guess pays a hundred times the amount.
DECIMALS = {
    **dict.fromkeys(["AED", "AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD"], 2),
    **dict.fromkeys(["INR", "MXN", "MYR", "NOK", "NZD", "PLN", "RON", "SEK", "SGD", "THB", "USD"], 2),
    **dict.fromkeys(["JPY", "KRW"], 0),
}
REFUSALS = (400, 401, 402, 403, 404, 429)


def _amounts(text: str) -> dict[str, Decimal]:
    amounts: dict[str, Decimal] = {}
    for entry in filter(str.strip, re.split("[,，]", text.upper())):
        # Two decimals at most, because 1.000 is a thousand to many people.
        if not (match := re.fullmatch(r"\s*([A-Z]{3})\s*:\s*([0-9]{1,12}(?:\.[0-9]{1,2})?)\s*", entry)):
            raise ValueError("write an amount for each currency, with no thousands separator: USD:1000,JPY:150000")
        if match[1] not in DECIMALS:
            raise ValueError(f"{match[1]} is not supported; use any of {', '.join(sorted(DECIMALS))}")
        if match[1] in amounts:
            raise ValueError(f"{match[1]} is listed twice")
        amounts[match[1]] = Decimal(match[2])
    if not amounts:
        raise ValueError("list at least one currency, such as USD:1000")
    return amounts


Amounts = Annotated[dict[str, Decimal], PlainValidator(_amounts)]
Account = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^acct_[A-Za-z0-9]{1,64}$")]
Amount = Annotated[Decimal, Field(gt=0), WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "number"}]})]


class MoneySettings(Settings):
    stripe_api_key: str = ""
    stripe_api_url: Url = "https://api.stripe.com"
    bot_transfer_limit: Amounts = Field(default_factory=lambda: {"USD": Decimal(1000)})
    bot_transfer_two_admins_above: Amounts = Field(default_factory=lambda: {"USD": Decimal(100)})


def provide() -> Iterator[Tool | Off]:
    settings = MoneySettings.load()
    if not settings.stripe_api_key:
        yield Off("transfer_money", "STRIPE_API_KEY")
        return
    require("stripe", "stripe", setting="STRIPE_API_KEY")

    def admins(amount: Decimal, currency: str) -> int:
        return 2 if amount > settings.bot_transfer_two_admins_above.get(currency, 0) else 1

    @tool(
        approval=admins,
        idempotent=True,
        destinations=["destination"],
        timeout=SECONDS + 30,
        title="Transfer {amount} to {destination}",
    )
    async def transfer_money(destination: Account, amount: Amount, currency: Currency, context: Context) -> str:
        """Send money to a connected Stripe account.

        Args:
            destination: The account's id
            amount: In dollars, euros and so on, not cents: 12.50
            currency: A code such as USD
        """
        # Checked again, because the limit may have been lowered while the call waited.
        amount = _within_limit(amount, currency, settings.bot_transfer_limit)
        return await _transfer(settings, destination, amount, currency, context.call_id)

    plain = built(transfer_money)

    def validate(arguments: Json) -> Json:
        valid = plain.validate(arguments)
        amount = _within_limit(Decimal(valid["amount"]), valid["currency"], settings.bot_transfer_limit)
        return valid | {"amount": str(amount)}

    money = MoneyOption("amount", "{currency}", shares_limits=True)
    yield dataclasses.replace(plain, validate=validate, money=money)


def _within_limit(amount: Decimal, currency: str, limits: dict[str, Decimal]) -> Decimal:
    """The amount as its currency writes it. It is never rounded."""
    if currency not in limits:
        raise ToolError(f"Transfers are allowed only in {', '.join(limits)}.")
    if amount > limits[currency]:
        raise ToolError(f"One transfer may be at most {limits[currency]} {currency}. Do not split it; tell the user.")
    exact = round(amount, DECIMALS[currency])
    if exact != amount or amount.as_tuple().exponent == -3:  # 1.000 is a thousand to many people.
        raise ToolError(f"An amount in {currency} has {DECIMALS[currency]} decimal places, and no thousands separator.")
    return exact


async def _transfer(settings: MoneySettings, destination: str, amount: Decimal, currency: str, call_id: str) -> str:
    """Sends one request, which is the same on every try of a call.

    Stripe keeps a key for at least 24 hours, far longer than the bot goes on trying, and answers a repeat with the
    first result. A refusal speaks only of its own request: an earlier try may have paid.
    """
    await in_own_thread(lambda: importlib.import_module("stripe"))  # It is slow enough to hold up other chats.
    import aiohttp
    import stripe

    class BoundedClient(stripe.AIOHTTPClient):
        async def request_async(self, *request: Any, **options: Any) -> tuple[bytes, int, Any]:
            body, status, headers = await self.request_stream_async(*request, **options)
            return await http.read(body.iter_any()), status, headers

    http.check_proxy(settings.stripe_api_url)
    stripe.enable_telemetry = False  # It would write an id into the home folder.
    session = aiohttp.ClientSession(trust_env=True)  # The library's own would ignore HTTPS_PROXY.
    # The library's own retries would hide a request that paid behind a later one that was refused.
    client = stripe.StripeClient(
        settings.stripe_api_key,
        base_addresses={"api": settings.stripe_api_url},
        http_client=BoundedClient(timeout=aiohttp.ClientTimeout(total=SECONDS), session=session),
        max_network_retries=0,
    )
    try:
        transfer = await client.v1.transfers.create_async(
            {
                "amount": int(amount.scaleb(DECIMALS[currency])),
                "currency": currency.lower(),
                "destination": destination,
                "metadata": {"countersign_call": call_id},
            },
            {"idempotency_key": f"countersign-{call_id}"},
        )
    except (stripe.StripeError, aiohttp.ClientError, TimeoutError, OverflowError) as error:
        raise _failure(error, call_id) from None
    finally:
        await session.close()
    mode = "" if transfer.livemode else " This was Stripe's test mode, so no real money moved."
    return f"Transferred {amount} {currency} to {destination} ({transfer.id}).{mode}"


def _failure(error: Exception, call_id: str) -> Exception:
    """ToolError if this request moved no money. Otherwise ConnectionError, or OutcomeUnknown if no try can tell."""
    import aiohttp
    import stripe

    advice = f"Look in Stripe for a transfer whose countersign_call is {call_id}."
    if isinstance(error.__cause__, aiohttp.ClientConnectorError | aiohttp.ClientHttpProxyError):
        return TurnedAway("Stripe could not be reached.")
    if isinstance(error, stripe.AuthenticationError):
        return ToolError("Stripe refused STRIPE_API_KEY.")  # Its own text quotes the key.
    if isinstance(error, stripe.IdempotencyError):
        return OutcomeUnknown(f"Stripe has had another request with this call's key, which may have paid. {advice}")
    if not isinstance(error, stripe.StripeError) or error.http_status is None:
        return ConnectionError(f"Stripe did not confirm the transfer ({type(error).__name__}). {advice}")
    if error.http_status in REFUSALS:
        return ToolError(f"Stripe refused the request. {error}")
    unconfirmed = f"Stripe did not confirm the transfer (HTTP {error.http_status}). {advice}"
    if (error.headers or {}).get("Stripe-Should-Retry") == "false":  # It would only repeat this stored error.
        return OutcomeUnknown(unconfirmed)
    return ConnectionError(unconfirmed)  # Such as a 409, while an earlier try is still running.
