import pytest

from bot.platforms.telegram.checks import check
from bot.platforms.telegram.settings import TelegramSettings
from tests.support.fake_telegram import TOKEN, Refusal
from tools._host import SettingError


@pytest.mark.parametrize("typed", [TOKEN, f'"{TOKEN}"', f" {TOKEN}  # from BotFather", f"bot{TOKEN}"])
def test_a_token_works_as_people_paste_it(typed):
    settings = TelegramSettings.load({"TELEGRAM_BOT_TOKEN": typed})
    assert settings.telegram_bot_token == TOKEN
    assert TOKEN not in repr(settings)


@pytest.mark.parametrize("typed", ["my_bot", "bot", "123:", "123: abc", "123：abc", "123:a/b", "xoxb-1-abc"])
def test_a_token_of_the_wrong_shape_names_the_setting(typed):
    with pytest.raises(SettingError, match=r"^TELEGRAM_BOT_TOKEN: copy the whole token"):
        TelegramSettings.load({"TELEGRAM_BOT_TOKEN": typed})


@pytest.mark.parametrize("typed", ["http://bot", "http://bot/", "http://bot/bot", "http://bot/bot/"])
def test_the_api_url_is_the_servers_root(typed):
    assert TelegramSettings.load({"TELEGRAM_API_URL": typed}).telegram_api_url == "http://bot"


async def problems(settings, admins=()):
    findings = await check(settings, dict.fromkeys(admins, "BOT_ADMINS"))
    return [(finding.level, finding.text) for finding in findings if finding.level != "ok"]


async def test_a_healthy_bot_is_checked_without_disturbing_it(server, settings):
    server.webhook = {"url": f"https://bot.example/{TOKEN}"}
    server.webhook_status = {"last_error_message": "An old error"}
    findings = await check(settings, {"1": "BOT_ADMINS", "-1001": "BOT_APPROVAL_CHAT"})
    assert [finding.level for finding in findings] == ["ok"] * 5
    assert {method for method, _ in server.calls} == {"getMe", "getWebhookInfo", "sendChatAction"}
    assert TOKEN not in str(findings)


async def test_a_rejected_token_and_an_outage_are_failures(server, settings):
    [(level, text)] = await problems(settings.model_copy(update={"telegram_bot_token": "123:wrong"}))
    assert (level, text.partition(":")[0]) == ("failure", "TELEGRAM_BOT_TOKEN")
    server.refuse_next["getMe"] = [Refusal(502, "Bad Gateway", fault=False)]
    [(level, text)] = await problems(settings)
    assert level == "failure"
    assert "TELEGRAM_API_URL" in text


async def test_each_lesser_problem_is_a_warning_with_its_fix(server, settings):
    server.privacy_mode, server.unreachable, server.migrated = True, {2, -7}, {-5: -1001}
    server.webhook, server.webhook_status = {"url": "https://bot.example"}, {"last_error_message": "Timed out"}
    server.say(1, "waiting")
    fixes = ["/setprivacy", "BOT_PUBLIC_URL", "press Start", "Add the bot", "telegram:-1001"]
    found = await problems(settings, ["1", "2", "-7", "-5"])
    assert [(level, fix in text) for (level, text), fix in zip(found, fixes, strict=True)] == [("warning", True)] * 5
