"""All the settings together, so that any wrong one stops start-up before something is opened."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from bot.core.redaction import Redactor
from bot.core.settings.chat import ChatSettings
from bot.core.settings.model import ModelSettings
from bot.core.settings.platforms import SlackSettings, TelegramSettings
from bot.core.settings.process import OperationsSettings, ProcessSettings, missing_listen
from tools._host import SettingError, Settings, import_built_ins


@dataclass(frozen=True)
class Config:
    chat: ChatSettings
    model: ModelSettings
    operations: OperationsSettings
    process: ProcessSettings
    slack: SlackSettings
    telegram: TelegramSettings
    redact: Redactor

    def __post_init__(self) -> None:
        if self.slack.over_http and not self.operations.bot_listen:
            raise SettingError(missing_listen("Slack without SLACK_APP_TOKEN"))
        if self.chat.bot_api_keys and not self.operations.bot_listen:
            raise SettingError(missing_listen("BOT_API_KEYS"))
        self.redact.add(self.chat.bot_api_keys.values())

    @classmethod
    def load(cls, environment: Mapping[str, str] = os.environ) -> Self:
        return cls(
            ChatSettings.load(environment),
            ModelSettings.load(environment),
            OperationsSettings.load(environment),
            ProcessSettings.load(environment),
            SlackSettings.load(environment),
            TelegramSettings.load(environment),
            Redactor(environment),
        )

    @property
    def platforms(self) -> list[str]:
        tokens = {"telegram": self.telegram.telegram_bot_token, "slack": self.slack.slack_bot_token}
        return [name for name, token in tokens.items() if token]


def setting_names() -> set[str]:
    """The bot's and the built-in tools'."""
    import_built_ins()
    ours = [kind for kind in Settings.__subclasses__() if kind.__module__.startswith(("bot.", "tools."))]
    return {name.upper() for kind in ours for name in kind.model_fields}
