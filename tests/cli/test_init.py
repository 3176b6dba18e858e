import asyncio
import re

import aiohttp
import pytest

from bot.cli.setup.draft import Draft
from bot.core.settings.environment import read_env_file
from tests.support import fake_slack, fake_telegram
from tests.support.fake_model import API_KEY
from tests.support.stage import GROUP, SECRETS, STRANGER, USER
from tools._host import SettingError

TELEGRAM, NO_TELEGRAM = [fake_telegram.TOKEN], [""]
SLACK, NO_SLACK = [fake_slack.BOT_TOKEN, fake_slack.APP_TOKEN], [""]
MODEL = ["", API_KEY, "scripted"]
CODE = "c0de1234"


@pytest.fixture
def env_file(servers):
    """A new user's environment has only the services' URLs."""
    servers.settings = servers.env
    servers.env = {name: value for name, value in servers.env.items() if name.endswith("_URL")}
    return servers.folder / ".env"


@pytest.fixture
def init(env_file, command, monkeypatch):
    monkeypatch.setattr("bot.cli.setup.admins.new_code", lambda: CODE)

    async def init(*answers):
        status, output = await command("init", typed="".join(f"{answer}\n" for answer in answers))
        assert status == 0
        return output

    return init


async def test_a_new_user_gets_a_private_file_that_the_doctor_accepts(servers, env_file, tty, at_terminal, command):
    prompts = ["Telegram token", "bot token", "app-level token", "Server URL", "API key", "Model ["]
    async with at_terminal("init"):
        for prompt, answer in zip(prompts, TELEGRAM + SLACK + MODEL, strict=True):
            await tty.answer(prompt, f"{answer}\r")
        await tty.sees("Then press Enter")
        servers.telegram.say(42, re.search(r"/start \w+", tty.text)[0])
        await tty.answer("Then press Enter", "\r")
        await servers.until(lambda: tty.text.count("Then press Enter") == 2)
        await servers.slack.say("UOTHER", "a question for the bot")
        await servers.slack.say("UME", re.search(r"direct message: (\w+)", tty.text)[1])
        await tty.answer("Then press Enter", "\r")
    assert not any(secret.encode() in tty.raw for secret in SECRETS)
    assert len(servers.slack.acked) == 1
    assert env_file.stat().st_mode & 0o777 == 0o600
    assert read_env_file(env_file) == {
        "TELEGRAM_BOT_TOKEN": fake_telegram.TOKEN,
        "SLACK_BOT_TOKEN": fake_slack.BOT_TOKEN,
        "SLACK_APP_TOKEN": fake_slack.APP_TOKEN,
        "OPENAI_API_KEY": API_KEY,
        "BOT_MODEL": "scripted",
        "BOT_ADMINS": "slack:UME+telegram:42",
    }
    assert (await command("doctor"))[0] == 0


async def test_only_the_code_in_private_makes_an_admin_and_no_message_is_confirmed_away(servers, env_file, init):
    servers.telegram.say(STRANGER, "/start 00000000")
    servers.telegram.say(USER, CODE, GROUP)
    servers.telegram.say(42, f"/start {CODE.upper()}")
    await init(*TELEGRAM, *NO_SLACK, *MODEL, "")
    assert read_env_file(env_file)["BOT_ADMINS"] == "telegram:42"
    assert len(servers.telegram.unconfirmed) == 3


async def test_wrong_answers_are_explained_and_asked_again(env_file, init):
    tokens = ["nonsense", "", "1:wrong", "y", f' "{fake_telegram.TOKEN}" ']
    output = await init(*tokens, *NO_SLACK, *MODEL, "", "@ann", "4 2", "42")
    assert re.findall(r"copy the whole token|rejected it|has not arrived|no Telegram id", output) == [
        *("copy the whole token", "rejected it", "has not arrived", "no Telegram id", "no Telegram id")
    ]
    assert read_env_file(env_file)["TELEGRAM_BOT_TOKEN"] == fake_telegram.TOKEN
    assert read_env_file(env_file)["BOT_ADMINS"] == "telegram:42"


@pytest.mark.parametrize(
    ("platforms", "typed", "admin"),
    [(["nonsense", "n", *NO_SLACK], "42", "telegram:42"), ([*NO_TELEGRAM, SLACK[0], "", "n"], "U42", "slack:U42")],
)
async def test_a_token_that_is_kept_although_it_failed_costs_no_other_answer(env_file, init, platforms, typed, admin):
    await init(*platforms, *MODEL, typed)
    saved = read_env_file(env_file)
    assert (saved["OPENAI_API_KEY"], saved["BOT_ADMINS"]) == (API_KEY, admin)


async def test_beside_a_running_bot_it_takes_no_message_and_asks_for_the_ids(servers, env_file, init):
    urls, servers.env = servers.env, servers.settings
    servers.add_slack()
    await servers.start()
    servers.env, polls, calls = urls, servers.telegram.polls, len(servers.slack.calls)
    output = await init(*TELEGRAM, *SLACK, *MODEL, "42", "UME")
    assert output.count("seems to be running") == 2
    assert servers.telegram.polls == polls
    # The one address that is asked for checks the token, and is not used.
    assert [method for method, _ in servers.slack.calls[calls:]].count("apps.connections.open") == 1
    assert read_env_file(env_file)["BOT_ADMINS"] == "slack:UME+telegram:42"


@pytest.mark.parametrize(("running", "polls"), [(["", "42"], 0), (["n", ""], 1)])
async def test_on_postgresql_it_asks_whether_the_bot_is_running(servers, env_file, init, running, polls):
    env_file.write_text("DATABASE_URL=postgresql://127.0.0.1/unused\n")
    servers.telegram.say(42, CODE)
    await init(*TELEGRAM, *NO_SLACK, *MODEL, *running)
    assert servers.telegram.polls == polls
    assert read_env_file(env_file)["BOT_ADMINS"] == "telegram:42"


async def test_a_webhook_is_left_in_place(servers, env_file, init):
    servers.telegram.webhook = {"url": f"{servers.url}/telegram"}
    assert "to a webhook" in await init(*TELEGRAM, *NO_SLACK, *MODEL, "42")
    assert servers.telegram.webhook
    assert read_env_file(env_file)["BOT_ADMINS"] == "telegram:42"


async def test_it_leaves_slack_to_a_bot_that_is_connected_from_elsewhere(env_file, init, monkeypatch):
    async def hello(socket, **options):
        return {"type": "hello", "num_connections": 2}

    monkeypatch.setattr(aiohttp.ClientWebSocketResponse, "receive_json", hello)
    assert "Another program is taking" in await init(*NO_TELEGRAM, *SLACK, *MODEL, "UME")
    assert read_env_file(env_file)["BOT_ADMINS"] == "slack:UME"


@pytest.mark.parametrize(("same", "admins"), [("", "slack:UME+telegram:1"), ("n", "telegram:1,slack:UME")])
async def test_a_second_account_of_an_admin_gets_no_second_vote(env_file, init, same, admins):
    env_file.write_text("BOT_ADMINS=telegram:1\n")
    await init(*TELEGRAM, *SLACK, *MODEL, "UME", same)
    assert read_env_file(env_file)["BOT_ADMINS"] == admins


async def test_the_other_lines_and_comments_are_kept_and_a_broken_one_is_set_aside(env_file, init):
    env_file.write_bytes(
        b'\xef\xbb\xbf# Ours\r\nA="open\r\nB="b" # kept\r\n\r\nbot_model = old # why\r\nBOT_MODEL=older\r\nC=c'
    )
    output = await init(*NO_TELEGRAM, *NO_SLACK, *MODEL)
    assert "Line 2 of .env" in output
    assert env_file.read_text() == (
        f'# Ours\n# A="open\nB="b" # kept\n\n# why\nBOT_MODEL=scripted\nC=c\nOPENAI_API_KEY={API_KEY}\n'
    )
    assert env_file.stat().st_mode & 0o777 == 0o600


async def test_enter_keeps_every_answer_and_a_dash_clears_one(env_file, init):
    await init(*TELEGRAM, *NO_SLACK, *MODEL, "42")
    before = env_file.read_text()
    await init(*[""] * 5)
    assert env_file.read_text() == before
    await init("-", *[""] * 4)
    assert env_file.read_text() == before.replace(fake_telegram.TOKEN, "")


async def test_an_old_key_is_not_sent_to_a_new_server(servers, env_file, init):
    env_file.write_text(f"OPENAI_API_KEY={API_KEY}\n")
    url, servers.env["OPENAI_BASE_URL"] = servers.env["OPENAI_BASE_URL"], f"{servers.url}/old"
    output = await init(*NO_TELEGRAM, *NO_SLACK, url, "", "scripted")
    assert set(servers.model.keys) == {"none"}
    assert "OPENAI_BASE_URL is also set in the environment" in output


async def test_input_that_ends_early_changes_nothing(env_file, init):
    with pytest.raises(SettingError, match="left as it was"):
        await init(*TELEGRAM)
    assert list(env_file.parent.iterdir()) == []


async def test_ctrl_c_at_a_secret_writes_nothing(servers, env_file, tty):
    process = await servers.spawn("init", stdin=tty.slave, stdout=tty.slave, stderr=tty.slave)
    try:
        await tty.answer("Telegram token", "123\x03")
        assert await asyncio.wait_for(process.wait(), 30) == 130
    finally:
        if process.returncode is None:
            process.kill()
    assert "Traceback" not in tty.text
    assert not env_file.exists()


@pytest.mark.parametrize("value", ["a b", "it's", "back\\slash", "a#b", "${HOME}", "模型"])
def test_what_is_written_is_read_back_also_through_a_link(tmp_path, value):
    (tmp_path / ".env").symlink_to("real")
    draft = Draft(tmp_path / ".env")
    draft.set("SOME_NAME", value)
    draft.save()
    assert read_env_file(tmp_path / "real") == {"SOME_NAME": value}
    assert sorted(path.name for path in tmp_path.iterdir()) == [".env", "real"]
