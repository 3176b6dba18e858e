"""What `init` and `doctor` share: checking a platform, and showing what a check found."""

import asyncio
from collections.abc import Iterable, Mapping

from bot.core.redaction import Redactor
from bot.core.visible import visible
from bot.platforms.base import Finding
from bot.platforms.description import Description

PATIENCE = 60.0
"""Seconds for one check."""
_LABELS = {"ok": "ok", "warning": "warning", "failure": "FAILED"}


def report(findings: Iterable[Finding], redact: Redactor) -> None:
    """Print each finding without secrets or control characters, as it may quote a server."""
    for finding in findings:
        print(f"{_LABELS[finding.level]:<8}{visible(redact(finding.text))}", flush=True)


def failed(findings: Iterable[Finding]) -> bool:
    return any(finding.level == "failure" for finding in findings)


async def check_platform(platform: Description, recipients: Mapping[str, str]) -> list[Finding]:
    """The platform's own check, which fails if it takes too long."""
    try:
        async with asyncio.timeout(PATIENCE):
            return await platform.check(recipients)
    except TimeoutError:
        fix = "check it, and the network"
        return [Finding("failure", f"{platform.url_setting}: no answer within {PATIENCE:g} s; {fix}")]
