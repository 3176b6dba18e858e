"""The part of `countersign init` that finds the operator's id on each platform."""

import secrets
from collections.abc import Mapping
from contextlib import nullcontext, suppress

from bot.cli.setup import codes
from bot.cli.setup.draft import Draft, ask, confirm
from bot.core.folders import InUse, exclusive_use
from bot.core.records import platform_of
from bot.core.settings.chat import ChatSettings, is_word, parse_account
from bot.core.settings.process import ProcessSettings
from bot.core.visible import excerpt
from tools._host import SettingError, tidy

_WHERE_THE_ID_IS = {
    "telegram": "The running bot tells a stranger their id.",
    "slack": "Your id is in your Slack profile, under Copy member ID.",
}


async def choose_admins(draft: Draft) -> None:
    """Asks only for a platform that has no admin yet."""
    try:
        admins = list(ChatSettings.load({"BOT_ADMINS": draft.get("BOT_ADMINS")}).bot_admins)
    except SettingError as error:
        print(f"\n{error}")
        if not await confirm("Replace the list?"):
            return
        admins = []
        draft.set("BOT_ADMINS", "")
    known = {platform_of(account) for admin in admins for account in admin}
    mine = set()
    for platform in _WHERE_THE_ID_IS:
        if platform not in known and draft.get(f"{platform.upper()}_BOT_TOKEN"):
            print(f"\nYour {platform.title()} account will be the admin who approves dangerous calls.")
            if account := await _find(platform, draft.values):
                mine.add(account)
    if not mine:
        return
    for admin in admins:  # Listed apart, one person's accounts would have a vote each.
        if await confirm(f"Is {'+'.join(sorted(admin))} you too?", default=len(admins) == 1):
            admins[admins.index(admin)] = admin | mine
            break
    else:
        admins.append(frozenset(mine))
    draft.set("BOT_ADMINS", ",".join("+".join(sorted(admin)) for admin in admins))


def new_code() -> str:
    return secrets.token_hex(4)


async def _find(platform: str, values: Mapping[str, str]) -> str:
    try:
        # On PostgreSQL a server takes no lock, and may be on another machine.
        if tidy(values.get("DATABASE_URL", "")) and await confirm("Is the bot running now?", default=True):
            raise codes.CannotListen("Its messages are left to it.")
        # Listening would break a running bot's poll on Telegram, and take a share of its events on Slack.
        data_dir = ProcessSettings.load({"BOT_DATA_DIR": values.get("BOT_DATA_DIR", "")}).bot_data_dir
        with exclusive_use(data_dir, "server") if data_dir.exists() else nullcontext():
            listen = codes.on_telegram if platform == "telegram" else codes.on_slack
            async with listen(values, new_code()) as inbox:
                return await _by_code(platform, inbox)
    except InUse:
        print("The bot seems to be running, and its messages are left to it.", _WHERE_THE_ID_IS[platform])
    except (codes.CannotListen, SettingError) as obstacle:
        print(obstacle, _WHERE_THE_ID_IS[platform])
    while typed := await ask(f"Your {platform.title()} id (Enter to skip)"):
        if account := _account(platform, typed):
            return account
    return ""


async def _by_code(platform: str, inbox: codes.Inbox) -> str:
    print(inbox.instruction)
    while (typed := await ask("Then press Enter (or type your id, or - to skip)")) != "-":
        if typed:
            if account := _account(platform, typed):
                return account
        elif person := await inbox.sender():
            print("The code came from", f"{excerpt(person.name, 40)} {person.account}".strip())
            return person.account
        else:
            print("The code has not arrived. If this bot is running elsewhere, it took the code: type your id.")
    return ""


def _account(platform: str, typed: str) -> str:
    with suppress(ValueError):
        account = parse_account(typed if ":" in typed else f"{platform}:{typed}")
        if platform_of(account) == platform and not is_word(typed):
            return account
    print(f"That is no {platform.title()} id. {_WHERE_THE_ID_IS[platform]}")
    return ""
