"""What requests to a model cost, by the list prices in the table that genai-prices ships."""

import contextlib
from datetime import UTC, datetime
from decimal import Decimal

from bot.core.records import Usage


def price_of(usage: Usage, at: float) -> Decimal | None:
    """What a request cost, in US dollars. None if the table does not have the model."""
    import genai_prices  # It takes 20 MB, so prices are worked out only when someone asks.

    counts = genai_prices.Usage(
        input_tokens=usage.input, cache_read_tokens=usage.cached, output_tokens=usage.tokens - usage.input
    )
    time = datetime.fromtimestamp(at, UTC)
    # Behind a host that the table does not know, such as a gateway, a model is taken to cost what its maker asks.
    for url in (f"https://{usage.host}/", None):
        with contextlib.suppress(LookupError):
            price = genai_prices.calc_price(counts, usage.model, provider_api_url=url, genai_request_timestamp=time)
            return price.total_price
    return None


def dollars(amount: Decimal) -> str:
    """An amount as text, with four decimals below a dollar. A single request seldom costs a cent."""
    return f"${amount:,.2f}" if amount >= 1 else f"${amount:.4f}"
