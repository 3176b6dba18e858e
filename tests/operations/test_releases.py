"""What a release left unfinished, on each database: make_release_store.py tells how it came about."""

import csv
import io
import json
import sqlite3
import time
from contextlib import closing

import psycopg
import pytest
from procrastinate.schema import SchemaManager

from tests.operations.make_release_store import RELEASES, UNANSWERED, UNCARDED, UNTOLD, configure
from tests.support import fake_slack, fake_telegram
from tests.support.fake_model import Reply, transcript
from tests.support.fake_slack import JOINED
from tests.support.stage import ADMIN, OTHER_USER, SECOND_ADMIN, SLACK_ADMIN, STRANGER, USER, pay

ANSWER = "Written after the upgrade."
UNKNOWN = "I don't know whether it took effect"


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """Without this release's tables."""
    return (
        {"DATABASE_URL": request.getfixturevalue("postgres").create_database()} if request.param == "postgres" else {}
    )


@pytest.fixture(params=["0.1.0", "0.2.0", "0.3.0"])
def start(request, stage):
    """Starts the bot a minute after the release's backup. Without its mark, a backup is the store as it was."""
    url = stage.env.get("DATABASE_URL")
    kept = RELEASES / request.param / ("postgres" if url else "sqlite")
    shown = json.loads(kept.with_suffix(".json").read_text(encoding="utf-8"))
    stage.telegram.messages |= {m["id"]: fake_telegram.Message(**m) for m in shown["telegram"]}
    stage.slack.messages |= {m["ts"]: fake_slack.Message(**m) for m in shown["slack"]}
    stage.time_ahead = shown["time"] + 60 - time.time()
    stage.model.will(Reply(ANSWER))
    configure(stage)

    async def start(restored=False, then=""):
        script = kept.with_suffix(".sql").read_text(encoding="utf-8") + ("" if restored else "DELETE FROM copied;")
        script += ("SET search_path = public;" if url else "") + then
        if url:
            with psycopg.connect(url) as store:
                store.execute(SchemaManager.get_schema())
                store.execute(script)
                store.execute("UPDATE procrastinate_workers SET last_heartbeat = now() - interval '1 minute'")
        else:
            (stage.folder / "data").mkdir()
            with closing(sqlite3.connect(stage.folder / "data/countersign.db")) as store:
                store.executescript(script)
        await stage.start()

    return start


async def test_a_half_voted_request_keeps_its_vote_its_buttons_and_its_history(stage, start):
    first, second = (stage.telegram.card("Ann", admin) for admin in (ADMIN, SECOND_ADMIN))
    old_buttons = first.button("approve"), second.button("approve")
    assert "(0 of 2)" in first.text
    await start()
    await stage.until(lambda: all("(1 of 2)" in card.text for card in (first, second)), "the unsent edits")
    assert await stage.press(ADMIN, first, data=old_buttons[0]) == "You have already approved this."
    assert stage.ledger() == []

    await stage.press(SECOND_ADMIN, second, data=old_buttons[1])
    await stage.sees(USER, ANSWER)
    await stage.until(lambda: all("Done: receiptAnn" in card.text for card in (first, second)), "the outcome")
    assert stage.ledger() == ["paid Ann 4200"]
    (history,) = (transcript(request) for request in stage.model.requests if "receiptAnn" in transcript(request))
    assert all(words in history for words in ("Look up plum, 李子.", "receiptplum"))


async def test_old_audit_entries_are_hashed_and_new_ones_follow_them(stage, start, sql, monkeypatch):
    monkeypatch.setattr("bot.store.audit.PAGE", 4)
    await start()
    await stage.sees(OTHER_USER, UNKNOWN)
    await stage.stop()
    assert [(await stage.whole_chain(),)] == await sql("SELECT COUNT(*) FROM audit")
    _, output = await stage.run("audit", "--csv")
    (row,) = (row for row in csv.DictReader(io.StringIO(output)) if '"Ann"' in row["arguments"])
    assert (row["requester_name"], row["approvers"], row["outcome"]) == ("User101", "User1 (telegram:1)", "waiting")
    assert row["verdict"].startswith("needs 2 of admin")


@pytest.mark.parametrize("start", ["0.1.0"], indirect=True)
async def test_history_from_before_the_guard_is_outside_text(stage, start):
    rule = 'name = "all"\ntools = ["ledger_pay"]\napprove = 0\nexposed = 1'
    (policy := stage.folder / "policy.toml").write_text(f"[[rule]]\n{rule}")
    stage.env["BOT_POLICY"] = str(policy)
    await start()
    stage.model.override = lambda request: (
        Reply(calls=[pay("Mallory")]) if request["messages"][-1]["content"] == "Pay the invoice" else Reply(ANSWER)
    )
    stage.telegram.say(UNTOLD, "Pay the invoice")
    await stage.card("Mallory")
    assert stage.ledger("paid Mallory") == []


async def test_unfinished_work_is_finished_once(stage, start):
    await start()
    await stage.sees(UNANSWERED, ANSWER)
    await stage.sees(UNTOLD, "Written before the upgrade.")
    await stage.sees(OTHER_USER, UNKNOWN)
    for admin in (ADMIN, SECOND_ADMIN):
        await stage.press(admin, await stage.card("Bob", admin), "approve")
    await stage.sees(UNCARDED, ANSWER)
    await stage.sees(UNCARDED, "Done: receiptBob")
    assert "⏰ Water the plants" not in stage.shown(USER)
    stage.time_ahead += 2 * 3600
    await stage.sees(USER, "⏰ Water the plants")
    assert stage.ledger() == ["paid Bob 4200"]
    assert [len(stage.telegram.seen(user)) for user in (UNANSWERED, UNTOLD)] == [1, 1]
    assert stage.shown(ADMIN).count('payee: "Bob"') == 1


async def test_an_old_card_lets_a_stranger_in(stage, start):
    card = stage.telegram.card("grant_access", ADMIN)
    approve = card.button("approve")
    await start()
    await stage.press(ADMIN, card, data=approve)
    await stage.sees(STRANGER, "can use this bot now")
    stage.telegram.say(STRANGER, "Thanks")
    await stage.sees(STRANGER, ANSWER)


async def test_old_cards_on_slack_approve_and_the_answer_goes_to_the_thread(stage, start):
    card = stage.slack.card("Dee", JOINED)
    approve = card.button("approve")
    await start()
    await stage.slack.press(SLACK_ADMIN, card, approve)
    await stage.until(lambda: "(1 of 2)" in card.text, "the vote")
    await stage.press(ADMIN, stage.telegram.card("Dee", ADMIN), "approve")
    await stage.sees(JOINED, ANSWER)
    assert {message.thread for message in stage.slack.seen(JOINED)} == {card.thread} != {None}
    assert stage.ledger() == ["paid Dee 4200"]


async def test_a_restored_backup_runs_nothing_and_keeps_the_rest(stage, start):
    card = stage.telegram.card("Ann", SECOND_ADMIN)
    approve = card.button("approve")
    await start(restored=True)
    for chat in (ADMIN, USER, UNANSWERED, UNTOLD, JOINED):
        await stage.sees(chat, "I was restored from a backup")
    for chat in (USER, OTHER_USER, UNCARDED, JOINED):
        await stage.sees(chat, UNKNOWN)
    assert await stage.press(SECOND_ADMIN, card, data=approve) == "This request is already decided."
    await stage.until(lambda: card.button("happened"), "the card to ask what happened")
    assert await stage.press(STRANGER, stage.telegram.seen(STRANGER)[0], "request") == "Your request was sent."
    assert (stage.ledger(), stage.model.requests, stage.telegram.card("Bob")) == ([], [], None)
    assert "before the upgrade" not in stage.shown(UNTOLD)

    stage.telegram.say(USER, "What did I look up?")
    await stage.sees(USER, ANSWER)
    assert "receiptplum" in transcript(stage.model.requests[-1])
    stage.time_ahead += 2 * 3600
    await stage.sees(USER, "⏰ Water the plants")


@pytest.mark.parametrize("start", ["0.1.0", "0.2.0"], indirect=True)
@pytest.mark.parametrize("erased", [False, True], ids=["kept", "erased"])
async def test_an_outcome_that_the_release_left_unknown_can_be_resolved(stage, start, erased):
    the_call = "FROM calls WHERE state = 'running'"
    erasing = f"DELETE FROM votes WHERE call IN (SELECT id {the_call}); DELETE {the_call};"
    erasing += f"DELETE FROM replies WHERE turn IN (SELECT id FROM turns WHERE account = 'telegram:{OTHER_USER}')"
    await start(
        then=f"""
        INSERT INTO audit (at, event, actor, requester, chat, tool, call, detail)
        SELECT 1, 'unknown', '', requester, chat, tool, id, '{{"result": "no answer"}}' {the_call};
        {erasing if erased else "UPDATE calls SET state = 'unknown' WHERE state = 'running'"};
        """
    )
    card = await stage.with_button(ADMIN, "did not")
    assert await stage.press(ADMIN, card, "did not") == "Recorded."
    await stage.sees(OTHER_USER, "It had no effect")
