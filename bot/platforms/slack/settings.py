"""Slack's tokens and server."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from tools._host import Settings, Url

_BOT_TOKEN_FIX = "copy the whole Bot User OAuth Token (xoxb-) from the app's OAuth & Permissions page"
_APP_TOKEN_FIX = "copy a whole app-level token (xapp-) with connections:write from the app's Basic Information page"


class SlackSettings(Settings):
    slack_bot_token: str | None = Field(default=None, repr=False)
    slack_app_token: str | None = Field(default=None, repr=False)
    slack_signing_secret: str | None = Field(default=None, repr=False)
    slack_api_url: Url = "https://slack.com/api"

    @property
    def over_http(self) -> bool:
        return bool(self.slack_signing_secret and not self.slack_app_token)

    @field_validator("slack_bot_token")
    @classmethod
    def _is_bot_token(cls, token: str | None) -> str | None:
        if token and token.startswith("xapp-"):
            raise ValueError(f"this is an app-level token, which belongs in SLACK_APP_TOKEN; {_BOT_TOKEN_FIX}")
        if token and not re.fullmatch(r"xoxb-[\w-]+", token, re.ASCII):
            raise ValueError(_BOT_TOKEN_FIX)
        return token

    @field_validator("slack_app_token")
    @classmethod
    def _is_app_token(cls, token: str | None) -> str | None:
        if token and token.startswith("xoxb-"):
            raise ValueError(f"this is a bot token, which belongs in SLACK_BOT_TOKEN; {_APP_TOKEN_FIX}")
        if token and not re.fullmatch(r"xapp-[\w-]+", token, re.ASCII):
            raise ValueError(_APP_TOKEN_FIX)
        return token

    @field_validator("slack_signing_secret")
    @classmethod
    def _is_no_token(cls, secret: str | None) -> str | None:
        if secret and secret.startswith(("xox", "xapp-")):
            raise ValueError("this is a token; copy the Signing Secret from the app's Basic Information page")
        return secret

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        receives = self.slack_app_token or self.slack_signing_secret
        if receives and not self.slack_bot_token:
            raise ValueError(f"SLACK_BOT_TOKEN is missing: {_BOT_TOKEN_FIX}")
        if self.slack_bot_token and not receives:
            raise ValueError(f"SLACK_APP_TOKEN is missing: {_APP_TOKEN_FIX}, or set SLACK_SIGNING_SECRET for HTTP mode")
        return self


def rejection(setting: str, code: str) -> str:
    """The line for a token that Slack answered with this error code."""
    fix = _BOT_TOKEN_FIX if setting == "SLACK_BOT_TOKEN" else _APP_TOKEN_FIX
    return f"{setting}: Slack rejected it ({code}); {fix}"
