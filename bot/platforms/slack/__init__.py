"""Slack, by Socket Mode or over HTTP."""

from collections.abc import Collection, Mapping
from contextlib import AbstractAsyncContextManager
from typing import ClassVar

from bot.platforms.base import Finding, Platform
from bot.platforms.description import Description, Ids, Menus, Pairing
from bot.platforms.slack.settings import SlackSettings


class SlackDescription(Description):
    name = "slack"
    ids = Ids(
        user=r"[UW][A-Z0-9]+",
        group=r"[CGD][A-Z0-9]+",
        user_group=r"S[A-Z0-9]+",
        upper_case=True,
        example_user="U2",
        example_group="C3",
        where_to_find="Your id is in your Slack profile, under Copy member ID.",
    )
    settings_type = SlackSettings
    settings: SlackSettings
    tokens: ClassVar = {
        "SLACK_BOT_TOKEN": "Slack bot token (xoxb-)",
        "SLACK_APP_TOKEN": "Slack app-level token (xapp-)",
    }
    where_to_get_tokens = "For Slack, make an app at https://api.slack.com/apps as docs/how-to/set-up-slack.md says."
    url_setting = "SLACK_API_URL"

    @property
    def needs_listen_address(self) -> str | None:
        return "Slack without SLACK_APP_TOKEN" if self.settings.over_http else None

    def adapter(self, commands: Collection[str], menus: Menus, public_url: str | None) -> Platform:
        from bot.platforms.slack.adapter import Slack

        return Slack(self.settings, commands)

    async def check(self, recipients: Mapping[str, str]) -> list[Finding]:
        from bot.platforms.slack.checks import check

        return await check(self.settings, recipients)

    def pair(self, code: str) -> AbstractAsyncContextManager[Pairing]:
        from bot.platforms.slack.pairing import pair

        return pair(self.settings, code)
