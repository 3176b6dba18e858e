import asyncio

import aiohttp
import pytest

from tests.support.fake_telegram import TOKEN, Message, Refusal
from tools._host import SettingError

PUBLIC = "https://bot.example"
HEADER = "X-Telegram-Bot-Api-Secret-Token"


@pytest.fixture
async def replica(server, listen, connect, host, inbox, until):
    """The endpoint of a replica other than the one that set the webhook."""
    listen(public_url=PUBLIC)
    await until(lambda: server.webhook)
    return await host(connect(public_url=PUBLIC).routes(inbox.receive)) + "/telegram"


async def post(url, body, secret):
    async with aiohttp.request("POST", url, data=body, headers={HEADER: secret}) as response:
        return response.status


async def test_any_replica_takes_updates_and_none_polls(server, replica, inbox, until):
    server.say(1, "hello")
    server.press(1, Message(7, 1, None, "card", {}, []), "approve:a")
    assert await server.deliver(replica) == [200, 200]
    assert (inbox.events[0].text, inbox.events[1].data, server.polls) == ("hello", "approve:a", 0)
    await until(lambda: any(method == "answerCallbackQuery" for method, _ in server.calls))
    assert server.webhook["url"] == f"{PUBLIC}/telegram"
    assert server.webhook["allowed_updates"] == ["message", "callback_query"]
    assert TOKEN.partition(":")[2] not in str(server.webhook)


async def test_an_update_is_confirmed_only_once_it_is_stored(server, replica, inbox):
    async def fail(event):
        await asyncio.sleep(0)
        raise OSError("No space left on device")

    inbox.before = fail
    server.say(1, "hello")
    assert await server.deliver(replica) == [503]
    inbox.before = None
    assert (await server.deliver(replica), inbox.texts) == ([200], ["hello"])


async def test_an_unreadable_update_is_not_asked_for_again(server, replica, inbox):
    server.push({"message": {}})
    assert (await server.deliver(replica), inbox.events) == ([200], [])


async def test_a_wrong_secret_is_refused_before_the_body_has_come(replica):
    async def endless():
        yield b"{"
        await asyncio.Event().wait()

    assert [await post(replica, endless(), secret) for secret in ("", "wrong", "密码")] == [403] * 3


async def test_malformed_and_oversized_bodies_are_refused(server, replica, inbox):
    async def of_unknown_length():
        yield b" " * (2 << 20)

    bodies = [b"", b"\xff", b"[]", b"{}", b"[" * 100_000, of_unknown_length()]
    statuses = [await post(replica, body, server.webhook["secret_token"]) for body in bodies]
    assert (statuses, inbox.events) == ([400] * 5 + [413], [])


async def test_an_address_that_telegram_refuses_names_the_setting(server, listen):
    server.refuse_next["setWebhook"] = [
        Refusal(400, "Bad Request: bad webhook: Failed to resolve host: Temporary failure", fault=False),
        Refusal(400, "Bad Request: bad webhook: An HTTPS URL must be provided for webhook", fault=False),
    ]
    with pytest.raises(SettingError, match=r"^BOT_PUBLIC_URL: .*must be provided"):
        await listen(public_url="http://bot.example")


def test_without_a_public_url_there_is_no_endpoint(telegram, inbox):
    assert telegram.routes(inbox.receive) == []
