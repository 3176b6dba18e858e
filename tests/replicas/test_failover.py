"""Replicas as real processes, which are killed, paused and stopped."""

import asyncio
import signal

import psycopg
from aiohttp.test_utils import unused_port

from bot.platforms.telegram.webhook import PATH
from bot.runtime.runners.replicas import DEAD_AFTER
from tests.support.proxy import Proxy
from tests.support.stage import ADMIN, OTHER_USER, USER, lookup, pay

POLLING = "now polling Telegram"
GATED = '''
import asyncio, os, pathlib

@tool(approval=True, timeout=100)
async def gated_pay(payee: str) -> str:
    """Pay, and wait until the test lets the bank confirm."""
    ledger = pathlib.Path(os.environ["LEDGER_FILE"])
    with ledger.open("a") as file:
        print("paid", payee, file=file)
    while not ledger.with_name("gate").exists():
        await asyncio.sleep(0.02)
    return f"receipt{payee}"
'''


async def begin_payment(stage, call):
    question, card = await stage.request(call, "Ann")
    await stage.press(ADMIN, card, "approve")
    await stage.until(lambda: stage.ledger("paid"), "the payment to begin")
    return question


async def test_replicas_that_start_together_on_a_new_database_answer_each_message_once(fleet, servers, postgres):
    replicas = await fleet.start(3, DATABASE_URL=postgres.create_database(), BOT_ALLOWED="telegram:*")
    questions = {user: servers.model.question([lookup(f"K{user}")]) for user in range(200, 230)}
    for user, question in questions.items():
        servers.telegram.say(user, question.text)
    for user, question in questions.items():
        await servers.sees(user, question.answer)
    await fleet.until_idle()
    assert [servers.shown(user).count(question.answer) for user, question in questions.items()] == [1] * 30
    assert len(servers.ledger("began")) == 30
    assert sum(replica.log.count(POLLING) for replica in replicas) == 1


async def test_a_killed_replicas_chats_and_polling_go_on_elsewhere_and_its_payment_is_not_repeated(fleet, servers):
    (doomed,) = await fleet.start()
    payment = await begin_payment(servers, pay("Ann", seconds=600))
    await fleet.start()
    doomed.send(signal.SIGKILL)

    await servers.ask(user=OTHER_USER)
    await servers.sees(USER, payment.answer)
    assert "unknown" in servers.results(payment)[0].lower()
    assert servers.ledger() == ["paid Ann 4200"]


async def test_a_paused_replica_is_replaced_and_changes_nothing_when_it_wakes(fleet, servers):
    servers.add_tools(GATED)
    (sleeper,) = await fleet.start()
    payment = await begin_payment(servers, ("gated_pay", {"payee": "Ann"}))
    (other,) = await fleet.start()
    sleeper.send(signal.SIGSTOP)
    await servers.ask(user=OTHER_USER)
    await servers.sees(USER, payment.answer)
    assert POLLING in other.log

    (servers.folder / "gate").touch()
    sleeper.send(signal.SIGCONT)
    await servers.until(lambda: "has taken over the turns" in sleeper.log, "it to notice")
    assert fleet.rows("SELECT state FROM calls") == [("unknown",)]

    other.send(signal.SIGTERM)
    assert await other.process.wait() == 0
    await servers.ask()
    assert servers.ledger() == ["paid Ann"]
    assert servers.shown(USER).count(payment.answer) == 1


async def test_a_replica_whose_database_falls_silent_is_replaced_says_so_and_ends_when_told(fleet, servers):
    fleet.url = servers.env["DATABASE_URL"]
    async with Proxy(fleet.url) as proxy:
        (cut_off,) = await fleet.start(DATABASE_URL=proxy.url)
        payment = await begin_payment(servers, pay("Ann", seconds=600))
        await fleet.start(DATABASE_URL=fleet.url)
        proxy.silence()

        await servers.ask(user=OTHER_USER)
        await servers.sees(USER, payment.answer)
        await servers.until(lambda: "cannot reach its store" in cut_off.log, "it to say so")
        cut_off.send(signal.SIGTERM)
        assert await asyncio.wait_for(cut_off.process.wait(), 30) == 0
    assert "fallen silent" in cut_off.log
    assert servers.ledger() == ["paid Ann 4200"]


async def test_a_chat_whose_row_is_locked_holds_up_no_other_and_loses_nothing(fleet, servers, postgres_url):
    await fleet.start()
    await servers.ask()
    held_up = [servers.model.question(), servers.model.question()]
    with psycopg.connect(postgres_url) as holder:
        holder.execute("SELECT FROM chats FOR UPDATE")
        updates = [servers.telegram.say(USER, question.text) for question in held_up]
        for _ in range(3):
            await servers.ask(user=OTHER_USER)
        assert all(update in servers.telegram.unconfirmed for update in updates)
    await servers.sees(USER, held_up[1].answer)
    assert servers.shown(USER).index(held_up[0].answer) < servers.shown(USER).index(held_up[1].answer)


async def test_a_database_that_is_down_for_longer_than_a_heartbeat_lasts_is_nobodys_death(fleet, servers, postgres):
    servers.add_tools(GATED)
    replicas = await fleet.start(2)
    payment = await begin_payment(servers, ("gated_pay", {"payee": "Ann"}))
    meanwhile = servers.model.question()
    await asyncio.to_thread(postgres.stop, crash=True)
    try:
        servers.telegram.say(OTHER_USER, meanwhile.text)
        await asyncio.sleep(DEAD_AFTER + 1)
    finally:
        await asyncio.to_thread(postgres.start)

    await servers.sees(OTHER_USER, meanwhile.answer)
    await servers.until(lambda: len(fleet.workers()) == 2, "both workers to be back")
    (servers.folder / "gate").touch()
    await servers.sees(USER, payment.answer)
    assert servers.results(payment) == ["receiptAnn"]
    assert [replica.process.returncode for replica in replicas] == [None, None]


async def test_a_replica_that_is_told_to_stop_hands_over_polling_and_finishes_its_payment(fleet, servers):
    servers.add_tools(GATED)
    (leaving,) = await fleet.start(BOT_SHUTDOWN_GRACE="100")
    payment = await begin_payment(servers, ("gated_pay", {"payee": "Ann"}))
    leaving.send(signal.SIGTERM)
    await servers.start(BOT_SHUTDOWN_GRACE="0")
    await servers.ask(user=OTHER_USER)
    assert leaving.process.returncode is None

    (servers.folder / "gate").touch()
    assert await leaving.process.wait() == 0
    await servers.sees(USER, payment.answer)
    assert servers.results(payment) == ["receiptAnn"]


async def test_a_press_and_a_stop_act_on_a_chat_that_another_replica_is_working_on(fleet, servers):
    url = f"http://127.0.0.1:{unused_port()}"
    await fleet.start(BOT_PUBLIC_URL="https://bot.example", BOT_LISTEN=url)
    question = servers.model.question([lookup("Slow", seconds=600), pay("Ann")])
    servers.telegram.say(USER, question.text)
    assert await servers.telegram.deliver(f"{url}{PATH}") == [200]
    card = await servers.card("Ann")
    await servers.until(lambda: servers.ledger("began"), "the slow call")

    url = f"http://127.0.0.1:{unused_port()}"
    await fleet.start(BOT_LISTEN=url)
    servers.telegram.press(ADMIN, card, card.button("approve"))
    assert await servers.telegram.deliver(f"{url}{PATH}") == [200]
    await servers.until(lambda: servers.ledger("paid"), "the payment")

    servers.telegram.say(USER, "/stop")
    assert await servers.telegram.deliver(f"{url}{PATH}") == [200]
    await fleet.until_idle()
    assert fleet.rows("SELECT state FROM calls WHERE tool = 'slow_lookup'") == [("withdrawn",)]
    assert servers.ledger() == ["began Slow", "paid Ann 4200"]


async def test_replicas_run_a_scheduled_task_once(fleet, servers, postgres_url):
    await fleet.start(2)
    task = servers.model.question()
    scheduling = ("schedule_task", {"task": task.text, "cron": "0 0 29 2 *"})
    question, card = await servers.request(scheduling, task.text, admin=USER)
    await servers.press(USER, card, "approve")
    await servers.sees(USER, question.answer)
    with psycopg.connect(postgres_url, autocommit=True) as database:
        for runs in (1, 2, 3):
            database.execute("UPDATE reminders SET due_at = 0")
            await servers.sees(USER, task.answer, times=runs)
            await servers.until(lambda: database.execute("SELECT 1 FROM reminders WHERE run IS NULL").fetchone())
    await fleet.until_idle()
    assert servers.shown(USER).count(task.answer) == 3
