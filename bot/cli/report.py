"""`countersign report FILE`: the report of a period, or of the whole audit trail, as one HTML file."""

# ruff: noqa: ASYNC240 (nothing else runs on the event loop of this command)

import os
import tempfile
from argparse import Namespace
from pathlib import Path

from bot.chat.report.period import Period
from bot.chat.report.summary import summary_of
from bot.chat.report.writing import write_report
from bot.cli.local_tools import loaded_when_asked
from bot.cli.period_flags import parse_period_flags
from bot.core.settings.process import ProcessSettings
from bot.core.texts import choose_language
from bot.core.texts.report import report_words
from bot.core.timezones import parse_zone
from bot.policy.policy import Policy
from bot.settings.chat import ChatSettings
from bot.store import policy as stored_policy
from bot.store.connect import open_store
from tools._host import SettingError


async def run(arguments: Namespace) -> int:
    settings = ChatSettings.load()
    process = ProcessSettings.load()
    period = Period(*parse_period_flags(arguments, parse_zone(settings.bot_timezone)))
    say = report_words(choose_language(settings.bot_language, os.environ.get("LC_ALL") or os.environ.get("LANG", "")))
    target: Path = arguments.file.expanduser()
    if target.exists() and target.suffix.lower() not in (".html", ".htm"):
        raise SettingError(f"{target} exists, and a report replaces only an HTML file; name one, as in report.html")
    async with open_store(process, create=False) as store:
        policy = Policy(settings, (), await store.transact(stored_policy.text))
        try:
            # Beside the target, so that the last step is a rename and the file is either whole or as it was.
            with tempfile.TemporaryDirectory(prefix=".countersign-report-", dir=target.parent) as scratch:
                draft = Path(scratch, "report")
                draft.touch(mode=0o600)
                report = await write_report(store, policy, loaded_when_asked(process), period, say, draft)
                draft.replace(target)
        except OSError as error:
            raise SettingError(f"no report was written: {target}: {error.strerror or error}") from None
    print(f"{summary_of(report, say)}\n\nWrote {target}")
    return 0
