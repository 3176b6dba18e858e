"""/report, and the worker that answers it. The command only stores the order, as making a report can take a while."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from math import ceil
from pathlib import Path

from bot.chat.report.period import Period, parse_period
from bot.chat.report.summary import summary_of
from bot.core.abilities import abilities_of
from bot.core.folders import chat_folder, make_chat_folder
from bot.core.outgoing import File, Notice, Outgoing, notice
from bot.core.records import new_id
from bot.core.texts import words
from bot.core.texts.report import report_words
from bot.core.timezones import parse_zone
from bot.gate.gate import Gate
from bot.platforms.base import Capabilities, Message
from bot.policy.oversight import oversees
from bot.policy.policy import Policy
from bot.store import outbox, reports
from bot.store.base import Store, Transaction
from bot.store.lease import Lease
from bot.store.reports import Order
from tools._host import remove_older

MOST_ATTEMPTS = 5
_FOLDER = "reports"
"""It lies among the chats' folders, where delivery finds it. It is no chat's, so no tool and no model reads it."""
_KEPT_SECONDS = 86_400


def ask(tx: Transaction, policy: Policy, message: Message) -> list[Notice]:
    """Answer /report: order one, or say why not."""
    reader = message.sender
    say = report_words(reader.language)
    period = parse_period(message.text, tx.now, parse_zone(policy.settings.bot_timezone))
    decides_alone = abilities_of(reader.account).decides_alone
    if not decides_alone and not oversees(policy, reader.account):
        return [notice(say.not_allowed)]
    if not message.route.private:
        return [notice(words(reader.language).private_only)]
    if period is None:
        return [notice(say.usage)]
    order = Order(new_id(), message.route, reader, period.since, period.until)
    if decides_alone:  # They are at the server already, and a terminal takes no files.
        return [notice(_with_command("", order, policy))]
    return [] if reports.add(tx, order) else [notice(say.being_made)]


def erase_old_reports(data_dir: Path, now: float) -> None:
    """Erase the files of reports that have had a day to be sent."""
    remove_older(chat_folder(data_dir, _FOLDER), now - _KEPT_SECONDS)


@dataclass(frozen=True)
class Reports:
    """The worker for a chat's report."""

    store: Store
    gate: Gate
    platforms: Mapping[str, Capabilities]
    data_dir: Path

    async def work(self, chat: str, lease: Lease) -> None:
        """Make the report that the chat waits for. Tries are counted, so that no report kills the bot for ever."""

        def claim(tx: Transaction) -> tuple[Order | None, Policy]:
            lease.check(tx)
            return None if lease.draining else reports.claim(tx, chat), self.gate.policy(tx)

        lease.nudged.clear()
        order, policy = await self.store.transact_retrying(claim)
        if order is None:
            return
        if order.attempts > MOST_ATTEMPTS:
            given_up = report_words(order.reader.language).given_up
            messages: list[Outgoing] = [notice(_with_command(given_up, order, policy))]
        else:
            messages = await self._make(order, policy)
        await self.store.transact_retrying(partial(self._hand_over, order, messages, lease))

    async def _make(self, order: Order, policy: Policy) -> list[Outgoing]:
        """Write the file. Returns the summary, and the file or why it does not come."""
        from bot.chat.report.writing import write_report  # Not at start-up, as Jinja is slow to import.

        say = report_words(order.reader.language)
        period = Period(order.since, order.until)
        today = datetime.fromtimestamp(self.store.clock(), parse_zone(policy.settings.bot_timezone)).date()
        name = f"{new_id()}/report-{today}.html"
        path = await asyncio.to_thread(make_chat_folder, self.data_dir, _FOLDER) / name
        await asyncio.to_thread(path.parent.mkdir, mode=0o700)
        await asyncio.to_thread(path.touch, mode=0o600)
        report = await write_report(self.store, policy, cache(self.gate.toolbox.governed), period, say, path)
        summary = notice(summary_of(report, say))
        size = (await asyncio.to_thread(path.stat)).st_size
        if size <= self.platforms[order.route.platform].largest_file:
            return [summary, File(name, _with_command(say.not_sent, order, policy), chat=_FOLDER)]
        await asyncio.to_thread(path.unlink)
        return [summary, notice(_with_command(say.too_large.format(size=ceil(size / 2**20)), order, policy))]

    def _hand_over(self, order: Order, messages: list[Outgoing], lease: Lease, tx: Transaction) -> None:
        """Queue the answer, unless its reader has lost the right to it meanwhile."""
        lease.check(tx)
        if not oversees(self.gate.policy(tx), order.reader.account):
            messages = [notice(report_words(order.reader.language).not_allowed)]
        if reports.remove(tx, order):
            for message in messages:
                outbox.add(tx, order.route, message)


def _with_command(text: str, order: Order, policy: Policy) -> str:
    """A text, followed by the command that writes the same report."""
    flags = Period(order.since, order.until).as_flags(parse_zone(policy.settings.bot_timezone))
    return f"{text} {report_words(order.reader.language).on_server.format(flags=flags)}".lstrip()
