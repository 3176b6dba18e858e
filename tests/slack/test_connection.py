import asyncio
import logging
import os

import pytest

from bot.core.outgoing import Button, Part
from bot.core.records import Route
from tests.support.fake_slack import APP_TOKEN, BOT_TOKEN, JOINED, Refusal
from tools._host import SettingError


async def one_of_each(slack, workspace):
    await slack.send(Route("slack", "U2"), Part("Pay?", buttons=(Button("Approve", "yes"),)))
    card = workspace.card("Pay")
    await workspace.say("U1", "hello")
    await workspace.command("U1", "hello")
    await workspace.press("U2", card, card.button("approve"))


async def ignorable_round_trip(workspace, until):
    """Acknowledgements travel in order, so any that was sent before this one has arrived after it."""
    envelope = await workspace.deliver({"type": "event_callback", "event": {"type": "pin_added", "channel": JOINED}})
    await until(lambda: envelope in workspace.acked)
    del workspace.acked[envelope]


async def test_nothing_is_acknowledged_before_it_is_stored(slack, workspace, inbox, listening, until):
    inbox.open.clear()
    await one_of_each(slack, workspace)
    await until(lambda: inbox.tries == 3)
    await ignorable_round_trip(workspace, until)
    assert workspace.acked == {}
    inbox.open.set()
    await until(lambda: len(workspace.acked) == 3)


async def test_what_could_not_be_stored_is_never_acknowledged(slack, workspace, inbox, listening, until):
    inbox.broken = True
    await one_of_each(slack, workspace)
    await until(lambda: inbox.tries == 3)
    await ignorable_round_trip(workspace, until)
    assert workspace.acked == {}
    inbox.broken = False
    assert await workspace.redeliver() == 1
    assert (await inbox.next()).text == "hello"


@pytest.mark.parametrize("step", ["auth.test", "apps.connections.open", "link"])
@pytest.mark.parametrize(
    ("code", "status"), [("service_unavailable", 503), ("unheard_of", 200), ("no_permission", 403)]
)
async def test_any_error_at_the_start_is_waited_out(workspace, inbox, listen, step, code, status, monkeypatch):
    monkeypatch.setattr("bot.core.retry.FIRST_PAUSE", 0.01)
    workspace.refuse_next[step] = [Refusal(code, status=status)]
    await listen()
    await workspace.say("U1", "hello")
    assert (await inbox.next()).text == "hello"
    assert workspace.refuse_next[step] == []


async def test_a_lost_connection_is_replaced(workspace, inbox, listening, until):
    (old,) = workspace.sockets
    await old.close()
    await until(lambda: workspace.sockets and old not in workspace.sockets)
    await workspace.say("U1", "hello")
    assert (await inbox.next()).text == "hello"


async def test_a_connection_under_notice_is_read_while_the_next_one_opens(workspace, inbox, listening, until):
    workspace.held["apps.connections.open"] = released = asyncio.Event()
    await workspace.sockets[0].send_json({"type": "disconnect", "reason": "warning"})
    envelope = await workspace.command("U1", "hello")
    await until(lambda: envelope in workspace.acked)
    released.set()
    await until(lambda: len(workspace.sockets) == 2)


async def test_a_malformed_payload_does_not_cost_the_connection(workspace, inbox, listening):
    (socket,) = workspace.sockets
    for payload in (None, [], {"type": "event_callback", "event": {"type": "message", "user": "U1"}}, {"user": 1}):
        await socket.send_json({"envelope_id": "odd", "payload": payload})
    await socket.send_json(7)
    await workspace.say("U1", "hello")
    assert (await inbox.next()).text == "hello"
    assert workspace.sockets == [socket]


@pytest.mark.parametrize(("name", "value"), [("SLACK_BOT_TOKEN", "xoxb-wrong"), ("SLACK_APP_TOKEN", "xapp-wrong")])
async def test_a_rejected_token_is_named(make_slack, inbox, name, value):
    with pytest.raises(SettingError, match=f"^{name}: .*invalid_auth"):
        await make_slack(**{name: value}).listen(inbox.receive)


@pytest.mark.parametrize("code", ["token_revoked", "missing_scope"])
async def test_a_token_that_fails_later_is_named_too(workspace, listening, code):
    workspace.refuse_next["apps.connections.open"] = [Refusal(code)]
    await workspace.sockets[0].close()
    with pytest.raises(SettingError, match=r"^SLACK_APP_TOKEN"):
        await listening


async def test_cancelling_closes_the_socket_and_acknowledges_nothing_unstored(workspace, inbox, listening, until):
    inbox.open.clear()
    await workspace.say("U1", "hello")
    await until(lambda: inbox.tries)
    listening.cancel()
    await until(lambda: listening.cancelled() and not workspace.sockets)
    assert workspace.acked == {}


async def test_stray_oauth_settings_change_nothing(slack, workspace, inbox, listen, monkeypatch, caplog):
    for name in ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN"):
        monkeypatch.setenv(name, "stray")
    await listen()
    await workspace.say("U1", "hello")
    assert (await inbox.next()).text == "hello"
    assert slack._app(inbox.receive).oauth_flow is None
    assert os.environ["SLACK_CLIENT_ID"] == "stray"
    assert caplog.text == ""


async def test_the_debug_log_holds_no_token_and_no_text(slack, workspace, listen, until, caplog):
    caplog.set_level(logging.DEBUG)
    await listen()
    await one_of_each(slack, workspace)
    await until(lambda: len(workspace.acked) == 3)
    assert [word for word in (BOT_TOKEN, APP_TOKEN, "hello", "/respond/") if word in caplog.text] == []
