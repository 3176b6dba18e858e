"""Showing what a check found."""

import asyncio
from collections.abc import Awaitable, Iterable

from bot.core.redaction import Redactor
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


async def in_time(check: Awaitable[list[Finding]], setting: str) -> list[Finding]:
    try:
        return await asyncio.wait_for(check, PATIENCE)
    except TimeoutError:
        return [Finding("failure", f"{setting}: no answer within {PATIENCE:g} s; check it, and the network")]
