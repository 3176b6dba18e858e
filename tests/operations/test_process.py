import json
import re

import pytest

from bot.store.migrate import MIGRATIONS
from tests.support.fake_model import Failure
from tests.support.stage import ADMIN, USER, pay
from tools._host import SettingError


async def test_json_logs_name_the_chat_and_turn_and_hold_nothing_that_was_written(servers, launch, sql):
    servers.add_tools("@tool\ndef explode(text: str) -> str:\n    'Fail.'\n    raise ValueError(text)")
    process = await launch(BOT_LOG_FORMAT="json")
    question = await servers.ask([("explode", {"text": "plum"})], words="plum", body="plum")
    servers.model.will(Failure(401, "no"))
    servers.telegram.say(USER, "plum")
    await servers.sees(USER, "refused my request")
    process.terminate()
    log = (await process.communicate())[1].decode()
    warnings = [line for line in map(json.loads, log.splitlines()) if line["level"] == "warning"]
    assert [(line["chat"], line["turn"]) for line in warnings] == await sql(
        "SELECT chat, id FROM turns ORDER BY arrival"
    )
    assert not re.search(f"plum|{re.escape(question.text)}", log)


@pytest.mark.parametrize(
    ("grace", "seconds", "stored", "shown"),
    [("60", 1, "done", "Done: receiptAnn"), ("0.2", 600, "running", "I don't know whether it took effect")],
)
async def test_sigterm_lets_a_dangerous_call_finish_within_the_grace_and_never_repeats_it(
    servers, launch, sql, grace, seconds, stored, shown
):
    process = await launch(BOT_SHUTDOWN_GRACE=grace)
    question, card = await servers.request(pay("Ann", seconds=seconds), "Ann")
    await servers.press(ADMIN, card, "approve")
    await servers.until(servers.ledger)
    process.terminate()
    assert await process.wait() == 0
    assert await sql("SELECT state FROM calls") == [(stored,)]
    await servers.start()
    await servers.sees(ADMIN, shown)
    await servers.sees(USER, question.answer)
    assert servers.ledger() == ["paid Ann 4200"]


async def test_a_store_from_a_newer_release_is_refused(stage, sql):
    await sql("INSERT INTO migrations VALUES (?)", len(MIGRATIONS) + 1)
    with pytest.raises(SettingError, match=r"^[^\n]*written by a newer release[^\n]*Upgrade Countersign[^\n]*$"):
        await stage.start()
    assert stage.telegram.calls == []


async def test_a_running_bot_stops_when_a_newer_release_migrates_its_store(stage, launch, sql):
    process = await launch()
    await stage.ask()
    await sql("INSERT INTO migrations VALUES (?)", len(MIGRATIONS) + 1)
    _, log = await process.communicate()
    assert (process.returncode, b"written by a newer release" in log.splitlines()[-1]) == (1, True)
