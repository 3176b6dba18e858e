"""Telegram, by long polling or webhook."""

from collections.abc import Collection, Mapping
from contextlib import AbstractAsyncContextManager
from typing import ClassVar

from bot.platforms.base import Finding, Platform
from bot.platforms.description import Description, Ids, Menus, Pairing
from bot.platforms.telegram.settings import TelegramSettings

NAME = "telegram"


class TelegramDescription(Description):
    name = NAME
    ids = Ids(
        user=r"[0-9]+",
        group=r"-[0-9]+",
        thread=r"[0-9]+",
        example_user="1",
        example_group="-1002",
        where_to_find="The running bot tells a stranger their id.",
    )
    settings_type = TelegramSettings
    settings: TelegramSettings
    tokens: ClassVar = {"TELEGRAM_BOT_TOKEN": "Telegram token"}
    where_to_get_tokens = "For Telegram, send /newbot to https://t.me/BotFather and copy the token."
    url_setting = "TELEGRAM_API_URL"

    def polls(self, public_url: str | None) -> bool:
        return not public_url

    def adapter(self, commands: Collection[str], menus: Menus, public_url: str | None) -> Platform:
        from bot.platforms.telegram.adapter import Telegram

        return Telegram(self.settings, menus, public_url)

    async def check(self, recipients: Mapping[str, str]) -> list[Finding]:
        from bot.platforms.telegram.checks import check

        return await check(self.settings, recipients)

    def pair(self, code: str) -> AbstractAsyncContextManager[Pairing]:
        from bot.platforms.telegram.pairing import pair

        return pair(self.settings, code)
