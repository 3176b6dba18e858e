import asyncio
import csv
import dataclasses
import io
import json
import re
from collections import defaultdict
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from string import Formatter
from zoneinfo import ZoneInfo

import lxml.html
import pytest

from bot.chat.report import command, writing
from bot.chat.report.period import Period, parse_period
from bot.core.money import Money
from bot.core.texts.report import ChineseReportWords, ReportWords
from bot.platforms.telegram.adapter import Telegram
from bot.store import audit, audit_reading
from tests.gate.office import FAY, FINN, SUE, TOOLS, refund
from tests.gate.samples import free, limit, rule
from tests.oversight.desk import FINANCE, IN_WORDS, in_store
from tests.support import clones
from tests.support.stage import ADMIN, GROUP, OTHER_USER, SLACK_ADMIN, USER

SCRIPT = "<script>go()</script>"
WIRE = '''
@tool(money={"amount": "amount", "currency": "{currency}", "minor": True})
def wire(amount: int, currency: str) -> str:
    """Wire money."""
    return "sent"
'''


async def report_for(office, user, text="/report"):
    """The summary, and the page."""
    before = len(office.telegram.seen(user))
    office.telegram.say(user, text)
    await office.until(lambda: any(each.attachment for each in office.telegram.seen(user)[before:]), "the file")
    summary, file = office.telegram.seen(user)[before:]
    return summary.text, lxml.html.fromstring(file.attachment.decode())


def rows_under(page, heading):
    rows = page.xpath("//section[h2 = $heading]//tr[td]", heading=heading)
    return [[" ".join(" ".join(cell.itertext()).split()) for cell in row] for row in rows]


async def test_a_week_of_refunds_adds_up_as_the_csv_does(any_office):
    office = any_office
    office.add_tools(TOOLS + WIRE)
    rules = free("small", 'when = "args.cents <= 1000"') + rule("large", FINANCE) + free("wires", tools="wire")
    daily = limit("daily", 'sum = "args.cents"', "max = 50000", 'per = "user"')
    await office.open(rules + daily + IN_WORDS)
    await office.refund("Lost", 700)
    office.skip(8 * 86_400)
    await office.ask([refund(SCRIPT, 999), refund("Declined", 500), refund("Huge", 90_000)])
    await office.ask([("wire", {"amount": 1500, "currency": code}) for code in ("jpy", "EUR")], user=OTHER_USER)
    question = office.propose(refund("Lamp", 12_900), refund("Desk", 7100))
    card = await office.card("Desk", FINN)
    office.skip(7200)
    await office.approve("Lamp", FAY)
    await office.press(FINN, card, "deny")
    await office.sees(USER, question.answer)
    await office.reload(rules + daily.replace("50000", "60000") + IN_WORDS)

    summary, page = await report_for(office, SUE)
    _, text = await office.run("audit", "--csv")
    sums = defaultdict(Decimal)
    for row in csv.DictReader(io.StringIO(text)):
        sums[row["outcome"].title(), row["currency"]] += Decimal(row["amount"])
    by_outcome = {outcome: (count, money) for outcome, count, money in rows_under(page, "By outcome")}
    assert {outcome: money for outcome, (_, money) in by_outcome.items()} == {
        outcome: " ".join(str(Money(sums[key], key[1])) for key in sorted(sums) if key[0] == outcome)
        for outcome, _ in sums
    }
    assert by_outcome["Done"] == ("4", "€15.00 ¥1,500 $138.99")
    assert "Done: 4 · €15.00 · ¥1,500 · $138.99" in summary
    assert ["large", "3 $1,100.00", "1 $129.00"] in rows_under(page, "By rule")
    assert rows_under(page, "By approver") == [
        ["User11 (telegram:11)", "1 $129.00", "1 $129.00"],
        ["User12 (telegram:12) Denied: 1", "0", "0"],
    ]
    assert rows_under(page, "Room left under each limit") == [
        ["daily: telegram:101 $600.00 in 24h", "$138.99", "$461.01"]
    ]
    assert "Median 2 h" in summary
    assert "+ max = 60000" in page.text_content()
    assert len(rows_under(page, "Every call")) == 8
    assert (await office.trail())[-1].hash in page.text_content()
    assert SCRIPT in page.text_content()
    assert page.xpath("//svg") and not page.xpath("//script | //link | //*[@src or @href]")  # noqa: PT018
    assert not re.search(r"url\(|@import", page.findtext(".//style"))

    summary, page = await report_for(office, ADMIN, "/report 7d")
    assert len(rows_under(page, "Every call")) == 7
    assert "Lost" in summary
    assert "Lost" in rows_under(page, "Open unknown outcomes")[0][1]

    status, printed = await office.run("report", "all.html")
    assert status == 0, printed
    written = lxml.html.fromstring((office.folder / "all.html").read_text(encoding="utf-8"))
    assert {outcome: (count, money) for outcome, count, money in rows_under(written, "By outcome")} == by_outcome
    status, printed = await office.run("report", "policy.toml")
    assert "replaces only an HTML file" in printed


async def test_who_gets_a_report_and_what_it_leaves_out(office):
    office.add_slack()
    await office.open(rule("own", "approve = { requester = 1 }") + IN_WORDS)
    office.propose(refund("Therapy"))
    await office.card("Therapy", USER)
    await office.command(FAY, "/report", "Only admins and viewers")
    await office.command(SUE, "/report", "private chat", GROUP)
    await office.command(SUE, "/report last week", "/report 7d")
    summary, _ = await report_for(office, SUE, "/report 2020-01")
    assert "From 2020-01-01 00:00 until 2020-02-01 00:00 (UTC)\n\nBy outcome\nNone." in summary

    await office.restart(BOT_LANGUAGE="zh")
    await office.slack.say(SLACK_ADMIN, "report 7d")
    (upload,) = await office.until(lambda: office.slack.uploads, "the file")
    assert "等待审批：1 · $1.00" in office.shown(f"D{SLACK_ADMIN}")
    assert "只需发起人本人确认" in upload.content.decode()
    assert "Therapy" not in upload.content.decode()


async def test_calls_of_an_earlier_release_get_their_money_from_the_policy_or_the_tool_or_are_counted_apart(office):
    office.add_tools(TOOLS + WIRE + 'print("loading")\n')
    await office.open(free() + IN_WORDS)
    old = {"refund": {"order": "Old", "cents": 2500}, "wire": {"amount": 700, "currency": "EUR"}, "gone": {"cents": 1}}

    def write_old_calls(tx):
        for tool, arguments in old.items():
            for event, detail in (("requested", {"arguments": arguments, "needed": 1}), ("done", {})):
                content = tx.now, event, "", "telegram:101", "telegram:101", tool, f"old{tool}", json.dumps(detail)
                hashed = audit.hash_of(audit.last_entry(tx)[1], content)
                tx.run(f"INSERT INTO audit ({audit.CONTENT}, hash) VALUES (?{', ?' * 8})", *content, hashed)

    await in_store(office, write_old_calls)
    summary, page = await report_for(office, ADMIN)
    assert "Done: 3 · €7.00 · $25.00 · 1 with no amount" in summary
    assert rows_under(page, "By outcome") == [["Done", "3", "€7.00 $25.00 1 with no amount"]]
    assert 'Refund $25.00 on order "Old"' in page.text_content()
    assert "Done: 3 · €7.00 · $25.00 · 1 with no amount" in (await office.run("report", "all.html"))[1]
    printed = (await office.run("audit", "--csv"))[1].replace("loading\n", "")
    amounts = [(row["amount"], row["currency"]) for row in csv.DictReader(io.StringIO(printed))]
    assert amounts == [("25.00", "USD"), ("7.00", "EUR"), ("", "")]

    office.add_tools("not python")
    status, printed = await office.run("report", "all.html")
    assert status == 0
    assert "could not be loaded" in printed
    assert "Done: 3 · $25.00 · 2 with no amount" in printed


async def test_edited_resolved_and_private_calls_add_up_as_in_the_csv(office):
    own = rule("own", "approve = { requester = 1 }", 'when = "args.cents == 300"')
    await office.open(own + free("small", 'when = "args.cents <= 1000"') + rule("large", FINANCE) + IN_WORDS)
    question = office.propose(refund("Therapy", 300), refund("Lost", 5000))
    await office.approve("Therapy", USER)
    await office.reply_to_card(FAY, await office.card("Lost", FAY), "edit cents=900")
    await office.approve("5000 → 900", USER)
    await office.sees(USER, question.answer)
    listed = await office.command(ADMIN, "/pending", "Outcome unknown: 1 · $9.00")
    await office.press(ADMIN, await office.card_from_list(ADMIN, listed, 1), "it happened")

    summary, page = await report_for(office, SUE)
    assert "Done: 2 · $12.00\nWithdrawn: 1 · $50.00" in summary
    assert 'Refund $9.00 on order "Lost"' in page.text_content()
    assert "Therapy" not in page.text_content()
    rows = csv.DictReader(io.StringIO((await office.run("audit", "--csv"))[1]))
    outcomes = [(row["outcome"], row["amount"]) for row in rows]
    assert outcomes == [("done", "3.00"), ("withdrawn", "50.00"), ("done", "9.00")]


async def test_a_report_survives_a_crash_holds_up_nobody_and_is_given_up_in_the_end(office, monkeypatch):
    tries = []

    async def never_ends(*arguments):
        tries.append(1)
        await asyncio.Event().wait()

    monkeypatch.setattr(command, "MOST_ATTEMPTS", 2)
    await office.open(free() + IN_WORDS)
    with monkeypatch.context() as broken:
        broken.setattr(writing, "write_report", never_ends)
        office.telegram.say(SUE, "/report")
        await office.until(lambda: tries)
        await office.command(SUE, "/report", "still making")
        assert await office.refund("Lamp", user=SUE) == "receiptLamp"
        await office.restart()
        await office.until(lambda: len(tries) == 2)
        await office.restart()
        await office.sees(SUE, "I couldn't make the report. On the server, this writes the file: countersign report")
        office.telegram.say(ADMIN, "/report")
        await office.until(lambda: len(tries) == 3)
        await office.stop()
    await office.start()
    await office.until(lambda: any(each.attachment for each in office.telegram.seen(ADMIN)), "the file")
    assert office.shown(ADMIN).count("Audit report") == 1


async def test_a_file_that_is_too_large_is_said_to_be_with_a_command_that_writes_it(office, monkeypatch):
    monkeypatch.setattr(Telegram, "capabilities", dataclasses.replace(Telegram.capabilities, largest_file=1000))
    await office.open(free() + IN_WORDS, BOT_TIMEZONE="Asia/Tokyo")
    await office.refund("Lamp")
    told = await office.command(SUE, "/report 7d", "too large")
    assert "Done: 1 · $1.00" in office.shown(SUE)
    status, printed = await office.run(*told.text.partition("countersign ")[2].split())
    assert status == 0
    assert printed.startswith(office.telegram.seen(SUE)[-2].text)
    assert "Lamp" in (office.folder / "report.html").read_text(encoding="utf-8")


async def test_a_long_trail_is_read_in_bounded_steps_as_it_stood_at_one_moment(office, monkeypatch):
    monkeypatch.setattr(audit, "PAGE", 30)
    monkeypatch.setattr(writing, "_CALLS_IN_TABLE", 20)
    await office.open(free() + IN_WORDS)
    await office.refund("Lamp")
    entries = await in_store(office, partial(clones.entries_of, word="Lamp"))
    await in_store(office, partial(clones.clone_entries, entries=entries, word="Lamp", numbers=range(99)))
    last_hash = (await office.trail())[-1].hash
    rows_read = []

    def read_while_it_grows(only, tx, after, through):
        if not rows_read:
            clones.clone_entries(tx, entries, "Lamp", [100])
        rows_read.append(len(rows := rows_of_calls(only, tx, after, through)))
        return rows

    rows_of_calls = audit_reading._rows_of_calls
    monkeypatch.setattr(audit_reading, "_rows_of_calls", read_while_it_grows)
    summary, page = await report_for(office, SUE)
    assert "Done: 100 · $100.00" in summary
    assert last_hash in page.text_content()
    assert max(rows_read) <= 30 + len(entries)
    assert [len(table.xpath(".//tr[td]")) for table in page.xpath("//table[@class='calls']")] == [20] * 5


@pytest.mark.parametrize(
    ("typed", "since", "until"),
    [
        ("", "2030-02-13T12:00:01", "2030-03-15T12:00:01"),
        (" 7 Days", "2030-03-08T12:00:01", "2030-03-15T12:00:01"),
        ("2030-03", "2030-02-28T23:00:00", "2030-03-31T22:00:00"),
        ("2029-12", "2029-11-30T23:00:00", "2029-12-31T23:00:00"),
    ],
)
def test_a_period_is_the_last_days_or_a_month_of_the_bots_time_zone(typed, since, until):
    def utc(text):
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()

    zone = ZoneInfo("Europe/Berlin")
    assert parse_period(typed, utc("2030-03-15T12:00:00"), zone) == Period(utc(since), utc(until))
    assert parse_period(f"{typed} 2030-13", 0, zone) is None


def test_the_chinese_report_has_every_text_with_the_same_blanks():
    def blanks(words):
        texts = {name: text for name, text in vars(words).items() if not name.startswith("_")}
        return {
            name: {field for _, field, _, _ in Formatter().parse(text) if field} if isinstance(text, str) else set(text)
            for name, text in texts.items()
        }

    assert blanks(ChineseReportWords) == blanks(ReportWords)


async def test_a_limits_room_is_counted_as_its_verdicts_count_it(any_office, monkeypatch):
    monkeypatch.setattr("bot.store.limits._BATCH", 2)
    office = any_office
    office.add_tools(TOOLS + WIRE)
    money = '[tools.wire]\nmoney = { amount = "amount", currency = "{currency}", minor = true }\n'
    wires = limit("wires", 'sum = "args.amount"', "max = 5000", 'per = "user"', tools="wire")
    roles = f'[roles]\nsupport = ["telegram:{USER}+telegram:{OTHER_USER}"]\n'
    await office.open(free(tools="wire") + wires + limit("unused", "max = 3") + money, roles)
    await office.call("wire", amount=4000, currency="EUR")
    office.skip(86_401)
    for user, currency in ((USER, "EUR"), (OTHER_USER, "EUR"), (USER, "JPY"), (ADMIN, "EUR")):
        await office.call("wire", user, amount=2000 if user == USER else 1000, currency=currency)

    _, page = await report_for(office, ADMIN)
    assert rows_under(page, "Room left under each limit") == [
        ["wires: telegram:101+telegram:102 €50.00 in 24h", "€30.00", "€20.00"],
        ["wires: telegram:101+telegram:102 ¥5,000 in 24h", "¥2,000", "¥3,000"],
        ["wires: telegram:1 €50.00 in 24h", "€10.00", "€40.00"],
        ["unused 3 in 24h", "0", "3"],
    ]
    assert "would make it €50.01" in await office.call("wire", OTHER_USER, amount=2001, currency="EUR")
