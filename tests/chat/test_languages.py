"""The bot's own words, in English and Chinese."""

import string

from bot.core.texts.chinese import Chinese
from bot.core.texts.english import English
from bot.llm.base import Failure
from tests.support.stage import ADMIN, SLACK_USER, USER, pay


def blanks(text):
    if isinstance(text, str):
        return {name for _, name, _, _ in string.Formatter().parse(text) if name}
    return {key: blanks(value) for key, value in text.items()}


def in_chinese(user):
    return {"from": {"id": user, "is_bot": False, "first_name": "用户", "language_code": "zh-hans"}}


def test_every_text_is_translated_with_the_same_blanks():
    english, chinese = (
        {name: blanks(text) for name, text in vars(language).items() if not name.startswith("_")}
        for language in (English, Chinese)
    )
    assert chinese == english
    assert set(English.failures) == set(Failure)


async def test_each_copy_of_a_card_is_in_its_readers_language(bot):
    bot.telegram.say(USER, bot.model.question([pay("Ann")]).text, **in_chinese(USER))
    await bot.card("Waiting for approval")
    await bot.sees(USER, "等待审批")
    bot.telegram.say(ADMIN, "/usage", **in_chinese(ADMIN))
    await bot.sees(ADMIN, "已使用")
    bot.telegram.say(USER, bot.model.question([pay("Bob")]).text)
    await bot.sees(ADMIN, "Bob")
    assert list(bot.telegram.seen(ADMIN)[-1].buttons) == ["批准", "拒绝", "修改"]


async def test_a_slack_users_locale_chooses_the_language(both):
    both.slack.users[SLACK_USER] = {"locale": "zh-CN"}
    await both.slack.say(SLACK_USER, "reset")
    await both.sees(f"D{SLACK_USER}", "已开始新的对话")


async def test_the_setting_overrides_the_locale(stage):
    await stage.start(BOT_LANGUAGE="zh_CN")
    stage.telegram.say(USER, "/reset")
    await stage.sees(USER, "已开始新的对话")
