"""`countersign audit`: the trail of approvals, as a table or as JSON Lines."""

import json
import re
from argparse import Namespace
from collections.abc import AsyncIterator
from dataclasses import asdict
from datetime import datetime, tzinfo
from functools import partial

from bot.core.settings.chat import ChatSettings, parse_account
from bot.core.settings.process import ProcessSettings
from bot.core.timezones import parse_zone
from bot.core.visible import literal, visible
from bot.store import audit
from bot.store.base import Store
from bot.store.connect import open_store
from tools._host import SettingError

_ROW = "{:<25}  {:<6}  {:<14}  {:<20}  {:<20}  {:<18}  {}"
_MOMENT = re.compile(r"\d{4}-?W?\d\d-?\d{0,2}(?P<time>[T ]\d\d(:?\d\d(:?\d\d([.,]\d+)?)?)? ?(Z|[+-][\d:]+)?)?")
"""`fromisoformat` alone takes any character for the T, and so reads 2030-01-31+07:00 as seven in the morning."""


async def run(arguments: Namespace) -> int:
    zone = parse_zone(ChatSettings.load().bot_timezone)
    only = audit.Filter(
        _moment(arguments.since, "--since", zone),
        _moment(arguments.until, "--until", zone),
        _account(arguments.user),
        arguments.tool,
    )
    if only.since is not None and only.until is not None and only.since >= only.until:
        raise SettingError("--until: it must be later than --since, as it is not included; for one day, name the next")
    async with open_store(ProcessSettings.load(), create=False) as store:
        if not arguments.json:
            print(_ROW.format("TIME", "CALL", "EVENT", "BY", "REQUESTER", "TOOL", "DETAIL"))
        async for entry in _entries(store, only):
            time = datetime.fromtimestamp(entry.at, zone).isoformat(timespec="seconds")
            print(_as_json(entry, time) if arguments.json else _as_row(entry, time))
    return 0


async def _entries(store: Store, only: audit.Filter) -> AsyncIterator[audit.Entry]:
    after = 0
    while page := await store.transact(partial(audit.page, only=only, after=after)):
        for entry in page:
            yield entry
        after = page[-1].id


def _as_json(entry: audit.Entry, time: str) -> str:
    return json.dumps(asdict(entry) | {"at": time, "actor": entry.actor or None})


def _as_row(entry: audit.Entry, time: str) -> str:
    detail = " ".join(f"{name}={literal(value)}" for name, value in entry.detail.items())
    cells = (time, entry.call[:6], entry.event, entry.actor or "-", entry.requester, visible(entry.tool), detail)
    return _ROW.format(*cells).rstrip()


def _moment(text: str | None, flag: str, zone: tzinfo) -> float | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        moment = None
    if not moment or not (shape := _MOMENT.fullmatch(text.strip().upper())):
        raise SettingError(f"{flag}: write a date or a time such as 2030-01-31 or 2030-01-31T09:00")
    moment = moment.replace(tzinfo=moment.tzinfo or zone)
    if shape["time"] and moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise SettingError(f"{flag}: the clocks change at that time; add its offset, as in {moment.isoformat()}")
    return moment.timestamp()


def _account(text: str | None) -> str | None:
    if text is None:
        return None
    platform, _, user = text.strip().partition(":")
    try:
        return f"{platform.lower()}:{user}" if platform.lower() in ("terminal", "api") else parse_account(text)
    except ValueError as error:
        raise SettingError(f"--user: {error}") from None
