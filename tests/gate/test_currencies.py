"""Limits that sum money in several currencies."""

from tests.support.stage import ADMIN, USER

TOOLS = '''

@tool(money={"amount": "cents", "currency": "{currency}", "minor": True})
def pay(cents: int, currency: str) -> str:
    """Pay."""
    return "paid"

@tool
def credit(cents: int) -> str:
    """Give credit."""
    return "paid"
'''
IN_DOLLARS = '[tools.pay]\nmoney = { amount = "cents", currency = "USD", minor = true }\n'


def policy(tools='["pay", "credit"]', amount="args.cents", most=1000):
    return f"""
[[rule]]
name = "free"
tools = {tools}
approve = 0
exposed = 0

[[limit]]
name = "a day"
tools = {tools}
sum = "{amount}"
max = {most}
window = "24h"
"""


async def test_each_currency_has_its_total_and_what_has_none_counts_against_each(any_office):
    office = any_office
    office.add_tools(TOOLS)
    await office.open(policy())
    assert await office.call("credit", cents=100) == "paid"
    assert await office.call("pay", cents=800, currency="USD") == "paid"
    assert await office.call("pay", cents=700, currency="JPY") == "paid"
    assert "allows ¥1,000 in 24h, and this would make it ¥1,100" in await office.call("pay", cents=300, currency="jpy")
    assert "would make it $11.00" in await office.call("credit", cents=200)
    assert "would make it $11.00" in await office.call("pay", cents=200, currency="dollars")
    report = await office.command(ADMIN, "/report", "Room left")
    assert "a day: $1.00 left of $10.00 in 24h" in report.text

    await office.reload(policy() + IN_DOLLARS)
    assert "would make it $11.00" in await office.call("pay", cents=200, currency="EUR")
    await office.reload(policy('["credit"]'))
    assert "would make it 1100" in await office.call("credit", cents=200)
    assert await office.call("credit", cents=100) == "paid"


async def test_a_sum_that_is_worked_out_from_the_amount_keeps_currencies_apart_too(office):
    office.add_tools(TOOLS)
    await office.open(policy(amount="args.cents / 100", most=10))
    assert [await office.call("pay", cents=900, currency=each) for each in ("USD", "EUR")] == ["paid", "paid"]
    assert "would make it 11" in await office.call("pay", cents=200, currency="EUR")


async def test_the_money_of_the_built_in_transfer_loosens_no_limit(office):
    """Its figures are money while they can be. The policy's own `money` gives each currency its `max`."""
    transfers = policy('["transfer_money"]', "args.amount", most=100).replace("exposed = 0", "").replace("= 0", "= 1")
    await office.open(
        transfers, STRIPE_API_KEY="sk_test_1", STRIPE_API_URL=office.url, BOT_TRANSFER_LIMIT="USD:500,EUR:500"
    )

    def transfer(amount, currency):
        office.propose(("transfer_money", {"destination": "acct_1", "amount": amount, "currency": currency}))

    transfer(90, "USD")
    await office.card("$90.00")
    transfer(20, "USD")
    await office.sees(USER, "allows $100.00 in 24h, and this would make it $110.00")
    transfer(30, "EUR")
    await office.sees(USER, "allows 100 in 24h, and this would make it 120")
    await office.reload(transfers + '[tools.transfer_money]\nmoney = { amount = "amount", currency = "{currency}" }')
    transfer(40, "EUR")
    await office.card("€40.00")
