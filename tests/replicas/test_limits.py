"""One limit and one audit trail for all replicas."""

import fcntl

from bot.store import audit_reading
from bot.store.postgres import open_postgres
from tests.gate.samples import free, limit

# The approval function is the last thing that runs before a call is judged, so it can hold all at the starting line.
RACE = '''
import fcntl, os

def note(line):
    with open(os.environ["LEDGER_FILE"], "a") as ledger:
        ledger.write(line + "\\n")

def at_the_line(order):
    note(f"checked {os.getpid()}")
    with open("line") as line:
        fcntl.flock(line, fcntl.LOCK_SH)
    return 0

@tool(approval=at_the_line, timeout=100)
def refund(order: str) -> str:
    """Refund an order."""
    note(f"refunded {order}")
    return "refunded"
'''


async def test_of_a_hundred_calls_at_once_on_three_replicas_a_limit_of_ten_lets_ten_run(fleet, servers, postgres_url):
    servers.add_tools(RACE)
    (servers.folder / "policy.toml").write_text(free() + limit("ten", "max = 10"))
    await fleet.start(3, BOT_ALLOWED="telegram:*", BOT_POLICY="policy.toml")
    with (servers.folder / "line").open("w") as line:
        fcntl.flock(line, fcntl.LOCK_EX)
        for user in range(200, 300):
            servers.telegram.say(user, servers.model.question([("refund", {"order": str(user)})]).text)
        await servers.until(lambda: len(servers.ledger("checked")) == 100, "all calls to be at the line")
    await servers.until(lambda: len(servers.model.requests) >= 200, "the model to hear of every outcome")

    ends = "SELECT event, COUNT(*) FROM audit WHERE event IN ('done', 'denied') GROUP BY event"
    assert len(set(servers.ledger("checked"))) == 3
    assert dict(fleet.rows(ends)) == {"done": 10, "denied": 90}
    assert len(servers.ledger("refunded")) == 10
    async with open_postgres(postgres_url) as store:
        chain = await audit_reading.walk_chain(store, "")
    assert (chain.bad_id, chain.length) == (None, 1 + 10 * 3 + 90 * 2)
