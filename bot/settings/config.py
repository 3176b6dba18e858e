"""All the settings together, so that any wrong one stops start-up before something is opened."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from bot.core.redaction import Redactor
from bot.core.settings.model import ModelSettings
from bot.core.settings.process import OperationsSettings, ProcessSettings, missing_listen
from bot.platforms.description import Description
from bot.platforms.registry import PLATFORMS
from bot.settings.chat import ChatSettings
from tools._host import SettingError, Settings, import_built_ins


@dataclass(frozen=True)
class Config:
    chat: ChatSettings
    model: ModelSettings
    operations: OperationsSettings
    process: ProcessSettings
    descriptions: Mapping[str, Description]
    """The platforms that have a token, by name."""
    redact: Redactor

    def __post_init__(self) -> None:
        for platform in self.descriptions.values():
            if platform.needs_listen_address and not self.operations.bot_listen:
                raise SettingError(missing_listen(platform.needs_listen_address))
        if self.chat.bot_api_keys and not self.operations.bot_listen:
            raise SettingError(missing_listen("BOT_API_KEYS"))
        self.redact.add(secret for secrets in self.chat.bot_api_keys.values() for secret in secrets)

    @classmethod
    def load(cls, environment: Mapping[str, str] = os.environ) -> Self:
        return cls(
            ChatSettings.load(environment),
            ModelSettings.load(environment),
            OperationsSettings.load(environment),
            ProcessSettings.load(environment),
            _platforms_with_a_token(environment),
            Redactor(environment),
        )

    @property
    def platforms(self) -> list[str]:
        """The names of the platforms that have a token."""
        return list(self.descriptions)


def _platforms_with_a_token(environment: Mapping[str, str]) -> dict[str, Description]:
    # The others' settings are checked too: one of them may show that a token was forgotten.
    every = [platform(environment) for platform in PLATFORMS]
    return {platform.name: platform for platform in every if platform.has_token(environment)}


def setting_names() -> set[str]:
    """The name of every setting of the bot, its platforms and the built-in tools."""
    import_built_ins()
    ours = [kind for kind in Settings.__subclasses__() if kind.__module__.startswith(("bot.", "tools."))]
    ours += [platform.settings_type for platform in PLATFORMS]
    return {name.upper() for kind in ours for name in kind.model_fields}
