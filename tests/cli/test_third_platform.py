"""A platform needs nothing but its own code and a line in the registry."""

import pytest

from bot.core.settings.environment import read_env_file
from bot.platforms.registry import PLATFORMS
from bot.settings.chat import ChatSettings
from tests.support.fake_model import Reply
from tests.support.stage import pay
from tests.support.toy_platform import TOKEN, Server, ToyDescription
from tools._host import SettingError

POLICY = """
[roles]
finance = ["toy:fay"]

[[rule]]
name = "pay"
tools = ["ledger_pay"]
approve = { finance = 1 }
chat = "toy:room-7"
"""


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setattr(ToyDescription, "server", Server(), raising=False)
    PLATFORMS.append(ToyDescription)
    yield ToyDescription.server
    PLATFORMS.remove(ToyDescription)


@pytest.fixture
def only_toy(servers, toy):
    (servers.folder / "policy.toml").write_text(POLICY)
    servers.env |= {
        "TELEGRAM_BOT_TOKEN": "",
        "TOY_TOKEN": TOKEN,
        "BOT_ADMINS": "toy:ann",
        "BOT_ALLOWED": "toy:bob",
        "BOT_POLICY": str(servers.folder / "policy.toml"),
    }
    return servers


async def test_a_call_waits_for_the_role_s_approval_and_is_then_answered(only_toy, toy):
    await only_toy.start()
    question = only_toy.model.question([pay("alice")])
    toy.say("bob", question.text)
    (card,) = await only_toy.until(lambda: [part for part in toy.shown("room-7") if part.buttons], "the card")
    assert "alice" in card.text
    assert only_toy.ledger() == []

    toy.press("fay", "room-7", card.buttons[0])

    await only_toy.until(lambda: any(question.answer in part.text for part in toy.shown("bob")), "the answer")
    assert len(only_toy.ledger("paid")) == 1
    await only_toy.until(lambda: not any(part.buttons for part in toy.shown("room-7")), "the card to be closed")


async def test_the_doctor_runs_its_check_and_knows_its_settings(only_toy, command):
    only_toy.model.will(Reply(calls=[("calculator", {"expression": "1234 * 5678"})]))
    status, output = await command("doctor")
    assert status == 0
    assert "The toy reaches ann (BOT_ADMINS)" in output
    assert "The toy reaches fay (BOT_POLICY, role finance)" in output
    assert "The toy reaches room-7" in output

    only_toy.env |= {"TOY_TOKEN": "wrong", "TOY_TOKN": "1"}
    status, output = await command("doctor")
    assert status == 1
    assert "FAILED  TOY_TOKEN: the toy rejects it" in output
    assert "did you mean TOY_TOKEN?" in output


async def test_init_asks_for_its_token_and_pairs_with_the_admin(servers, toy, command, monkeypatch):
    monkeypatch.setattr("bot.cli.setup.admins.new_code", lambda: "c0de")
    servers.env |= {"TELEGRAM_BOT_TOKEN": "", "BOT_ADMINS": ""}
    toy.say("ann", "c0de")
    no_telegram_or_slack, same_model = "\n\n", "\n\n\n"
    await command("init", typed=f"{no_telegram_or_slack}{TOKEN}\n{same_model}\n")
    assert read_env_file(servers.folder / ".env") == {"TOY_TOKEN": TOKEN, "BOT_ADMINS": "toy:ann"}


def test_its_ids_are_read_by_its_own_patterns(toy):
    settings = ChatSettings.load({"BOT_ADMINS": "Toy: ann + slack:u2", "BOT_ALLOWED": "toy:room-7, toy:*"})
    assert settings.bot_admins == (frozenset({"toy:ann", "slack:U2"}),)
    assert settings.bot_allowed == ("toy:room-7", "toy:*")
    with pytest.raises(SettingError, match="room-7 stands for a group"):
        ChatSettings.load({"BOT_ADMINS": "toy:room-7"})
    with pytest.raises(SettingError, match="as in telegram:1 or slack:U2 or toy:ann"):
        ChatSettings.load({"BOT_ADMINS": "toy:@ann"})
