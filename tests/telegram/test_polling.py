import asyncio
import logging

import pytest

from bot.core.logs import collect_warnings
from bot.store.base import StoreUnavailable
from tests.support.fake_telegram import TOKEN, Message, ProxyPage, Refusal
from tools._host import SettingError

CARD = Message(7, 1, None, "card", {}, [])


def arguments_of(server, method):
    return [arguments for name, arguments in server.calls if name == method]


async def test_messages_sent_while_the_bot_was_down_arrive_in_order(server, heard):
    for number in range(250):
        server.say(1, str(number))
    assert [event.text for event in await heard()] == [str(number) for number in range(250)]
    assert arguments_of(server, "getUpdates")[0]["allowed_updates"] == ["message", "callback_query"]


async def test_a_slow_chat_delays_the_confirmation_but_not_the_other_chats(server, inbox, listen, until):
    release = asyncio.Event()

    async def hold(event):
        if event.text == "slow":
            await release.wait()

    inbox.before = hold
    for user, text in [(3, "before"), (1, "slow"), (2, "other")]:
        server.say(user, text)
    listen()
    await until(lambda: server.polls > 2)
    server.say(1, "next")
    server.say(2, "later")
    await until(lambda: "later" in inbox.texts)
    assert [update["message"]["text"] for update in server.unconfirmed] == ["slow", "other", "next", "later"]
    release.set()
    await until(lambda: not server.unconfirmed)
    assert inbox.texts == ["before", "other", "later", "slow", "next"]


async def test_a_chats_burst_is_handed_over_at_once_so_that_it_can_share_a_commit(server, telegram, until):
    whole_batch = asyncio.Barrier(100)
    for number in range(300):
        server.say(1, str(number))
    listening = asyncio.create_task(telegram.listen(lambda event: whole_batch.wait()))
    await until(lambda: not server.unconfirmed)
    assert not listening.done()
    listening.cancel()
    await asyncio.gather(listening, return_exceptions=True)


async def test_what_could_not_be_stored_comes_again_and_is_not_overtaken(server, inbox, heard):
    failures = [OSError("No space left on device")] * 4

    async def fail(event):
        if failures:
            raise failures.pop()

    inbox.before = fail
    server.say(1, "first")
    server.say(1, "second")
    assert [event.text for event in await heard()] == ["first", "second"]


@pytest.mark.parametrize("method", ["getMe", "deleteWebhook", "getUpdates"])
async def test_no_error_ends_polling_unless_it_is_about_the_token(server, heard, method):
    unlisted = [Refusal(status, "Something new", fault=False) for status in (400, 403, 404, 418, 502)]
    server.refuse_next[method] = unlisted + [ProxyPage(status) for status in (200, 400, 401, 403, 404, 407, 409)]
    server.say(1, "hello")
    assert len(await heard()) == 1


@pytest.mark.parametrize("method", ["getMe", "getUpdates"])
async def test_a_rejected_token_names_the_setting(server, listen, method):
    server.refuse_next[method] = [Refusal(401, "Unauthorized", fault=False)]
    with pytest.raises(SettingError, match=r"^TELEGRAM_BOT_TOKEN: "):
        await listen()


async def test_a_leftover_webhook_is_removed_and_its_updates_kept(server, heard):
    server.webhook = {"url": "https://old.example/hook"}
    server.say(1, "waiting")
    assert [event.text for event in await heard()] == ["waiting"]


async def test_a_second_poller_is_explained_in_the_log(server, heard, caplog):
    server.refuse_next["getUpdates"] = [Refusal(409, "Conflict: terminated by other getUpdates request", fault=False)]
    server.say(1, "hello")
    await heard()
    assert "Another program is taking this bot's updates" in caplog.text


async def test_an_unreadable_update_is_skipped_without_its_neighbours(server, heard, caplog):
    server.say(1, "before")
    server.push({"message": {"text": "private words"}})
    server.push({"callback_query": "nonsense"})
    server.say(1, "after", giveaway={"from": "a later version"})
    assert [event.text for event in await heard()] == ["before", "after"]
    assert caplog.text.count("Skipped Telegram update") == 2
    assert "private words" not in caplog.text


async def test_update_ids_may_start_again_lower(server, inbox, listen, until):
    server.poll_seconds = 0.005
    server.say(1, "high")
    listen()
    await until(lambda: server.polls > 3)
    server.push(server.say(1, "low") | {"update_id": 3})
    del server.unconfirmed[0]
    await until(lambda: inbox.texts == ["high", "low"])


async def test_a_replica_that_polls_again_after_another_has_no_old_offset(server, inbox, telegram, until):
    server.say(1, "high")
    first = asyncio.create_task(telegram.listen(inbox.receive))
    await until(lambda: server.polls > 1)
    first.cancel()
    server.push(server.say(1, "low") | {"update_id": 3})
    del server.unconfirmed[0]
    second = asyncio.create_task(telegram.listen(inbox.receive))
    await until(lambda: inbox.texts == ["high", "low"])
    second.cancel()
    await asyncio.gather(first, second, return_exceptions=True)


async def test_every_press_is_answered_even_after_a_late_one(server, inbox, heard, until):
    inbox.words = "x" * 300
    server.refuse_next["answerCallbackQuery"] = [Refusal(400, "Bad Request: query is too old", fault=False)]
    server.press(1, CARD, "approve:a")
    server.press(2, CARD, "deny:a")
    presses = await heard()
    await until(lambda: len(arguments_of(server, "answerCallbackQuery")) == 2)
    answers = {answer["callback_query_id"]: answer["text"] for answer in arguments_of(server, "answerCallbackQuery")}
    assert answers == {press.id: "x" * 200 for press in presses}


async def test_polling_waits_for_neither_the_menu_nor_an_answer(server, inbox, listen, until):
    server.stalled = {"setMyCommands", "answerCallbackQuery"}
    server.press(1, CARD, "approve:a")
    listen(menu={"": {"help": "Help"}})
    await until(lambda: arguments_of(server, "answerCallbackQuery"))
    server.say(1, "next")
    await until(lambda: len(inbox.events) == 2)


async def test_the_menu_is_registered_in_each_language_even_if_one_is_refused(server, listen, until):
    server.refuse_next["setMyCommands"] = [Refusal(400, "Bad Request: no", fault=False)]
    listen(menu={"": {"help": "Help"}, "zh": {"help": "帮助"}})
    await until(lambda: len(arguments_of(server, "setMyCommands")) == 2)
    assert arguments_of(server, "setMyCommands") == [
        {"commands": [{"command": "help", "description": "Help"}]},
        {"commands": [{"command": "help", "description": "帮助"}], "language_code": "zh"},
    ]


async def test_debug_logs_hold_neither_the_token_nor_a_message(server, heard, caplog):
    caplog.set_level(logging.DEBUG)
    server.refuse_next["getUpdates"] = [Refusal(400, f"Bad Request: no route to /bot{TOKEN}", fault=False)]
    server.say(1, "private words")
    await heard()
    logged = "\n".join(r.getMessage() for r in caplog.records if r.name != "aiohttp.access").lower()
    assert "no route" in logged
    assert TOKEN.partition(":")[2].lower() not in logged
    assert "private words" not in logged


async def test_an_unavailable_store_is_logged_with_its_reason_and_no_traceback(server, inbox, heard):
    async def fail(event):
        inbox.before = None
        raise StoreUnavailable("the disk is full")

    inbox.before = fail
    server.say(1, "hello")
    with collect_warnings() as lines:
        await heard()
    assert lines == ["Could not store an update, so Telegram keeps it for another try: the disk is full"]
