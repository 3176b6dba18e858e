"""Telegram's token and server."""

import re

from pydantic import Field, field_validator

from tools._host import Settings, Url


class TelegramSettings(Settings):
    telegram_bot_token: str = Field("", repr=False)
    telegram_api_url: Url = "https://api.telegram.org"

    @field_validator("telegram_bot_token")
    @classmethod
    def _token(cls, value: str) -> str:
        token = value.removeprefix("bot")  # As it stands in a Bot API URL.
        if value and not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
            raise ValueError("copy the whole token from @BotFather: digits, a colon, then letters, with no spaces")
        return token

    @field_validator("telegram_api_url")
    @classmethod
    def _server_root(cls, value: str) -> str:
        return re.sub(r"(?<!/)/bot$", "", value)
