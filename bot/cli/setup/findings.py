"""What `init` and `doctor` share: checking a platform, and showing what a check found."""

import asyncio
from collections.abc import Iterable, Mapping

from bot.core.redaction import Redactor
from bot.core.settings.platforms import SlackSettings, TelegramSettings
from bot.core.visible import visible
from bot.platforms.base import Finding

PATIENCE = 60.0
"""Seconds for one check."""
_LABELS = {"ok": "ok", "warning": "warning", "failure": "FAILED"}


def report(findings: Iterable[Finding], redact: Redactor) -> None:
    """A finding may quote a server, so it is cleared of secrets and control characters."""
    for finding in findings:
        print(f"{_LABELS[finding.level]:<8}{visible(redact(finding.text))}", flush=True)


def failed(findings: Iterable[Finding]) -> bool:
    return any(finding.level == "failure" for finding in findings)


async def check_platform(settings: TelegramSettings | SlackSettings, recipients: Mapping[str, str]) -> list[Finding]:
    """A platform's library is imported only if it has a token."""
    if isinstance(settings, TelegramSettings):
        from bot.platforms.telegram import checks as telegram

        setting, check = "TELEGRAM_API_URL", telegram.check(settings, recipients)
    else:
        from bot.platforms.slack import checks as slack

        setting, check = "SLACK_API_URL", slack.check(settings, recipients)
    try:
        async with asyncio.timeout(PATIENCE):
            return await check
    except TimeoutError:
        return [Finding("failure", f"{setting}: no answer within {PATIENCE:g} s; check it, and the network")]
