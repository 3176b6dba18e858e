"""`countersign audit`: the trail of approvals, as a table or as JSON Lines."""

import json
from argparse import Namespace
from collections.abc import AsyncIterator
from dataclasses import asdict
from datetime import datetime, tzinfo
from functools import partial

from bot.core.settings.chat import ChatSettings
from bot.core.settings.process import ProcessSettings
from bot.core.timezones import parse_zone
from bot.core.visible import literal, visible
from bot.store import audit
from bot.store.base import Store
from bot.store.connect import open_store
from tools._host import SettingError

_ROW = "{:<25}  {:<6}  {:<14}  {:<20}  {:<20}  {:<18}  {}"


async def run(arguments: Namespace) -> int:
    zone = parse_zone(ChatSettings.load().bot_timezone)
    only = audit.Filter(
        _moment(arguments.since, "--since", zone),
        _moment(arguments.until, "--until", zone),
        _account(arguments.user),
        arguments.tool,
    )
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
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise SettingError(f"{flag}: write a date or a time such as 2030-01-31 or 2030-01-31T09:00") from None
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


def _account(text: str | None) -> str | None:
    if text is None:
        return None
    platform, colon, user = text.strip().partition(":")
    if not colon:
        raise SettingError("--user: write the platform and the id, such as telegram:1 or slack:U2")
    return f"{platform.lower()}:{user.upper() if platform.lower() == 'slack' else user}"
