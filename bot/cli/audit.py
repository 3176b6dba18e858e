"""`countersign audit`: the trail as a table, JSON Lines or CSV, and the check of its hash chain."""

import json
import re
from argparse import Namespace
from dataclasses import asdict, replace
from datetime import datetime

from bot.cli import audit_csv
from bot.cli.local_tools import loaded_when_asked
from bot.cli.period_flags import parse_period_flags
from bot.core.credentials import masked
from bot.core.settings.process import ProcessSettings
from bot.core.timezones import parse_zone
from bot.core.visible import literal, visible
from bot.policy.policy import Policy
from bot.settings.chat import ChatSettings, parse_account
from bot.store import audit_reading
from bot.store import policy as stored_policy
from bot.store.audit_reading import Entry, Filter
from bot.store.connect import open_store
from tools._host import SettingError

_NOT_IN_TABLE = {"origin", "tool_approvals", "verdict", "policy", "text", "preview"}
_OF_VERDICT = ("rule", "limits_passed", "granted_by", "repeats_unknown")
_ROW = "{:<25}  {:<6}  {:<14}  {:<20}  {:<20}  {:<18}  {}"


async def run(arguments: Namespace) -> int:
    settings = ChatSettings.load()
    zone = parse_zone(settings.bot_timezone)
    account = _parse_account(arguments.user)
    since, until = parse_period_flags(arguments, zone)
    only = Filter(since, until, tool=arguments.tool)
    if arguments.verify is not None:
        if account or only != Filter():
            raise SettingError("--verify: it checks the whole trail, so leave the filters out")
        return await _verify("" if arguments.verify is True else _parse_hash(arguments.verify))
    process = ProcessSettings.load()
    async with open_store(process, create=False) as store:
        policy = Policy(settings, (), await store.transact(stored_policy.text) if account or arguments.csv else "")
        if account:
            only = replace(only, accounts=policy.accounts_of(account))
        if arguments.csv:
            await audit_csv.write(store, policy, loaded_when_asked(process), only, zone)
            return 0
        if not arguments.json:
            print(_ROW.format("TIME", "CALL", "EVENT", "BY", "REQUESTER", "TOOL", "DETAIL"))
        async for entry in audit_reading.entries(store, only):
            time = datetime.fromtimestamp(entry.at, zone).isoformat(timespec="seconds")
            print(_as_json(entry, time) if arguments.json else _as_row(entry, time))
    return 0


async def _verify(wanted: str) -> int:
    async with open_store(ProcessSettings.load(), create=False) as store:
        chain = await audit_reading.walk_chain(store, wanted)
    if chain.bad_id is not None:
        print(f"FAILED: entry {chain.bad_id} does not match its hash. It was changed, or one before it was removed.")
        if chain.length:
            print(f"The chain is whole up to entry {chain.last_id}, whose hash is {chain.last_hash}")
        return 1
    if not chain.holds_wanted:
        print(f"FAILED: no entry has the hash {wanted}. The trail was cut short or rewritten, or is another bot's.")
    elif chain.length:
        print(f"The chain is whole{f', and holds {wanted}' if wanted else ''}.")
    print(f"Entries: {chain.length}. Last hash: {chain.last_hash or 'none'}")
    return 0 if chain.holds_wanted else 1


def _as_json(entry: Entry, time: str) -> str:
    return json.dumps(asdict(entry) | {"at": time, "actor": entry.actor or None})


def _as_row(entry: Entry, time: str) -> str:
    """An entry as a line of the table. The workings of a verdict, and texts of many lines, are left to --json."""
    verdict = entry.detail.get("verdict", {})
    shown = {name: value for name, value in entry.detail.items() if name not in _NOT_IN_TABLE}
    shown |= {name: verdict[name] for name in _OF_VERDICT if name in verdict}
    if entry.event == "reloaded":
        shown["policy"] = entry.detail.get("policy")
    shown = masked(shown)  # Earlier releases recorded credentials whole.
    detail = " ".join(f"{name}={literal(value)}" for name, value in shown.items() if value or name == "arguments")
    cells = (time, entry.call[:6], entry.event, entry.actor, entry.requester, entry.tool)
    return _ROW.format(*(visible(cell) or "-" for cell in cells), visible(detail)).rstrip()


def _parse_hash(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{16,64}", digits := text.strip().lower()):
        raise SettingError("--verify: give a hash as a card shows it: its first 16 hex digits, or all 64")
    return digits


def _parse_account(text: str | None) -> str | None:
    if text is None:
        return None
    platform, _, user = text.strip().partition(":")
    try:
        return f"{platform.lower()}:{user}" if platform.lower() in ("terminal", "api") else parse_account(text)
    except ValueError as error:
        raise SettingError(f"--user: {error}") from None
