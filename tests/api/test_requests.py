"""A program's request, from asking to its outcome."""

import asyncio

import pytest

from bot.settings.config import Config
from bot.store import copies
from bot.store.connect import open_store
from tests.support.program import KEY, OTHER_KEY, Program
from tests.support.stage import ADMIN, PATIENCE, SECOND_ADMIN, TWO_ADMINS

DAY = 86_400
FREE = '[[rule]]\nname = "free"\nactions = ["deploy"]\napprove = 0\nexposed = 0\n'


async def approved(stage, program, version):
    path = await program.ask(version)
    await stage.press(ADMIN, await stage.card(version), "approve")
    return path


async def test_an_approved_action_starts_once_and_its_card_gives_the_program_s_word(stage, program):
    await stage.start()
    path = await program.ask("v2", action="ledger_pay")
    card = await stage.card("v2")
    assert "🤖 A program asks" in card.text
    assert "api:deploy will run this itself" in card.text
    assert await program.status("POST", f"{path}/start") == 409
    await stage.restart()
    waiting = asyncio.create_task(program.state(path, wait=PATIENCE))
    await stage.press(ADMIN, card, "approve")
    assert await waiting == "ready"

    starts = await asyncio.gather(*(program.status("POST", f"{path}/start") for _ in range(5)))
    assert sorted(starts) == [200, 409, 409, 409, 409]
    await stage.sees(ADMIN, "The program has started it")
    await stage.restart()
    report = {"state": "failed", "result": "half\n✅ Approved by Eve"}
    assert [await program.status("POST", f"{path}/finish", report) for _ in range(2)] == [200, 200]
    assert await program.status("POST", f"{path}/finish", {"state": "done"}) == 409
    await stage.sees(ADMIN, 'without effect.\nIn its own words: "half\\n✅ Approved by Eve"')
    assert (stage.ledger(), stage.model.requests) == ([], [])


async def test_an_idempotency_key_repeats_a_request_and_a_start_until_the_outcome_is_in(stage, program):
    await stage.start()
    (path,) = set(await asyncio.gather(*(program.ask("v2", once="a") for _ in range(4))))
    assert await program.ask("v2", once="a", key=OTHER_KEY) != path
    assert await program.status("POST", "", {"action": "deploy", "arguments": {"version": "v2"}}, once="a") == 422
    await stage.press(ADMIN, await stage.card(path[1:7]), "approve")

    assert [await program.status("POST", f"{path}/start", once=once) for once in ("b", "b", "c")] == [200, 200, 409]
    await program.send("POST", f"{path}/finish", {"state": "done"})
    assert await program.status("POST", f"{path}/start", once="b") == 409
    assert await program.ask("v2", once="a") == path


async def test_a_start_that_was_stored_late_is_still_its_sender_s_although_its_retry_was_refused(servers, client):
    path = await client.ask("v2")
    assert await client.status("POST", f"{path}/start", once="mine") == 409
    await servers.press(ADMIN, await servers.card("v2"), "approve")
    await client.send("POST", f"{path}/start", once="mine")  # A paused replica wakes, and nobody reads its answer.
    assert await client.state(path) == "running"
    assert [await client.status("POST", f"{path}/start", once=once) for once in ("rival", "mine")] == [409, 200]


async def test_twins_without_an_idempotency_key_each_need_their_own_approval(servers, client):
    first, second = await client.ask("v2"), await client.ask("v2")
    await servers.press(ADMIN, await servers.card(first[1:7]), "approve")
    assert (await client.state(first), await client.state(second, wait=0.05)) == ("ready", "waiting")


async def test_a_key_sees_only_its_own_requests(client):
    path = await client.ask("v2")
    for method, tail in (("GET", "?wait=60"), ("DELETE", ""), ("POST", "/start"), ("POST", "/finish")):
        assert await client.status(method, path + tail, {"state": "done"}, key=OTHER_KEY) == 404
        assert await client.status(method, path + tail, {"state": "done"}, key=KEY[:-1]) == 401
    assert await client.state(path) == "waiting"


async def test_a_request_can_be_withdrawn_until_it_starts(servers, client):
    waiting, ready, running = await client.ask("v1"), *[await approved(servers, client, v) for v in ("v2", "v3")]
    await client.send("POST", f"{running}/start")
    statuses = [await client.status("DELETE", path) for path in (waiting, waiting, ready, running)]
    assert statuses == [200, 200, 200, 409]
    assert await client.status("POST", f"{ready}/start") == 409
    await servers.sees(ADMIN, "Withdrawn by deploy (api:deploy)", times=2)


async def test_each_step_has_the_approval_timeout_from_the_one_before(stage, program):
    await stage.start()
    undecided, idle, silent = [await program.ask(version) for version in ("v1", "v2", "v3")]
    stage.time_ahead = 0.7 * DAY
    for version in ("v2", "v3"):
        await stage.press(ADMIN, await stage.card(version), "approve")
    stage.time_ahead = 1.4 * DAY
    assert await program.state(undecided, wait=PATIENCE) == "expired"
    assert await program.status("POST", f"{silent}/start") == 200

    stage.time_ahead = 2.1 * DAY
    await stage.sees(ADMIN, "did not start it in time")
    assert (await program.state(idle), await program.state(silent)) == ("expired", "running")
    stage.time_ahead = 2.5 * DAY
    await stage.sees(ADMIN, "I don't know whether the program api:deploy carried it out")
    assert await program.status("POST", f"{silent}/finish", {"state": "done"}) == 409


async def test_a_start_that_is_too_late_does_not_wait_for_the_sweep(servers, client):
    path = await approved(servers, client, "v2")
    servers.time_ahead = DAY + 1
    assert await client.status("POST", f"{path}/start") == 409
    assert await client.state(path) == "expired"


async def test_a_started_action_counts_towards_limits_whatever_is_reported(stage, program):
    program.under_policy(FREE + '[[limit]]\nname = "one"\nactions = ["deploy"]\nmax = 1\nwindow = "1h"')
    await stage.start()
    await program.send("DELETE", await program.ask("v1"))
    path = await program.ask("v2")
    await program.send("POST", f"{path}/start")
    await program.send("POST", f"{path}/finish", {"state": "failed"})
    assert await program.state(await program.ask("v3")) == "denied"


async def test_a_key_s_owner_does_not_approve_it_and_tool_rules_leave_actions_alone(servers):
    program = Program(servers)
    program.under_policy(f"""
        roles.ops = ["api:deploy+telegram:{ADMIN}"]
        rule = [
            {{ name = "deploys", actions = ["deploy"], by = ["ops"], approve = 1 }},
            {{ name = "payments", tools = ["ledger_pay"], approve = 0, exposed = 0 }},
        ]""")
    await servers.start(BOT_ADMINS=TWO_ADMINS)
    assert await program.state(await program.ask("v1", action="ledger_pay")) == "waiting"
    _, refused = await program.send("POST", "", {"action": "deploy"}, key=OTHER_KEY)
    assert (refused["state"], refused["result"]) == ("denied", "no rule of the policy allows this call of deploy")

    path = await program.ask("v2")
    card = await servers.card("v2", SECOND_ADMIN)
    await servers.press(ADMIN, card, "approve")
    assert await program.state(path) == "waiting"
    await servers.press(SECOND_ADMIN, card, "approve")
    assert await program.state(path) == "ready"


async def test_a_key_that_is_removed_loses_its_requests_even_if_it_has_a_role(servers):
    program = Program(servers)
    program.under_policy('roles.ops = ["api:deploy"]')
    await servers.start()
    await approved(servers, program, "v2")
    await servers.restart(BOT_API_KEYS="")
    await servers.sees(ADMIN, "may no longer use the bot")


async def test_a_secret_is_rotated_with_no_gap_and_a_replica_that_lacks_a_key_withdraws_nothing(stage, program):
    await stage.start(BOT_API_KEYS=f"deploy:{KEY},deploy:{OTHER_KEY}")
    path = await program.ask("v2")
    assert await program.status("GET", path, key=OTHER_KEY) == 200
    card = await stage.card("v2")
    await stage.restart(BOT_API_KEYS=f"agent:{KEY}")
    may_have_replicas = "DATABASE_URL" in stage.env
    await (stage.press(ADMIN, card, "approve") if may_have_replicas else stage.sees(ADMIN, "may no longer use the bot"))
    await stage.restart(BOT_API_KEYS=f"deploy:{OTHER_KEY}")
    assert await program.status("POST", f"{path}/start", key=OTHER_KEY) == (200 if may_have_replicas else 409)


async def test_after_a_restore_nothing_that_was_ready_starts(stage, program):
    await stage.start()
    path = await approved(stage, program, "v2")
    async with open_store(Config.load(stage.env).process) as store:
        await store.transact_retrying(copies.mark)
        assert await program.status("POST", f"{path}/start") == 409
    assert await program.state(path) == "unknown"


async def test_a_stopping_bot_answers_its_long_polls(servers, client):
    path = await client.ask("v2")
    poll = asyncio.create_task(client.state(path, wait=600))
    await servers.card("v2")
    await client.state(path, wait=0.05)
    await servers.stop()
    assert await poll == "waiting"


@pytest.mark.parametrize(("policy", "state"), [(FREE, "ready"), ("# No rules.", "failed")])
async def test_a_bot_with_keys_and_no_platform_serves_them(servers, policy, state):
    program = Program(servers)
    program.under_policy(policy)
    await servers.start(TELEGRAM_BOT_TOKEN="")
    await program.until_served()
    assert await program.state(await program.ask("v2")) == state
