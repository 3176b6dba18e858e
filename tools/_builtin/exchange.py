"""Exchange rates, from ExchangeRate-API."""

import asyncio
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal

from cachetools import TTLCache
from pydantic import Field

from tools import ToolError, tool
from tools._api import http
from tools._api.schema import Currency
from tools._api.settings import Settings, Url

CACHE_SECONDS = 3600
CREDIT = "Rates By Exchange Rate API: https://www.exchangerate-api.com"


class ExchangeSettings(Settings):
    exchange_rate_url: Url = "https://open.er-api.com"


class _Table(http.Reply):
    rates: dict[str, float] = Field(default_factory=dict)
    updated: datetime | None = Field(None, alias="time_last_update_unix")
    error: str = Field("no rates", alias="error-type")


def provide() -> Iterator[Callable[..., object]]:
    # One table serves every pair. That keeps to the one request an hour that is never limited, and it is more
    # precise than a weak currency's own table, where a dollar costs 0.000039.
    url = f"{ExchangeSettings.load().exchange_rate_url}/v6/latest/USD"
    cache: TTLCache[str, _Table] = TTLCache(maxsize=1, ttl=CACHE_SECONDS)
    fetching = asyncio.Lock()

    async def dollar_table() -> _Table:
        async with fetching:
            if not (table := cache.get(url)):
                table = await http.get("ExchangeRate-API", url, {}, _Table)
                if not (table.rates and table.updated):
                    raise ToolError(f"ExchangeRate-API failed: {table.error}.")
                cache[url] = table
            return table

    @tool(repeatable=True, outbound=True)
    async def get_exchange_rate(base: Currency, target: Currency) -> str:
        """Get the exchange rate from base to target currency, e.g. USD, EUR."""
        table = await dollar_table()
        for code in (base, target):
            if not table.rates.get(code):
                raise ToolError(f"There is no rate for {code}. Use the ISO 4217 code of a national currency.")
        rate = Decimal(f"{table.rates[target] / table.rates[base]:.7g}")
        return f"1 {base} = {rate:f} {target} (rate of {table.updated:%Y-%m-%d})\n{CREDIT}"

    yield get_exchange_rate
