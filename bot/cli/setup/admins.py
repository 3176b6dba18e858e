"""The part of `countersign init` that finds the operator's id on each platform."""

import secrets
from collections.abc import Mapping
from contextlib import nullcontext, suppress

from bot.cli.setup.draft import Draft, ask, confirm
from bot.core.folders import InUse, exclusive_use
from bot.core.records import platform_of
from bot.core.settings.process import ProcessSettings
from bot.core.visible import excerpt
from bot.platforms.description import CannotPair, Description, Pairing
from bot.platforms.registry import PLATFORMS
from bot.settings.chat import ChatSettings, looks_like_a_name, parse_account
from tools._host import SettingError, tidy


async def choose_admins(draft: Draft) -> None:
    """Add the operator to BOT_ADMINS, on each platform that has a token and no admin yet."""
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
    for platform in PLATFORMS:
        if platform.name not in known and platform.has_token(draft.values):
            print(f"\nYour {platform.name.title()} account will be the admin who approves dangerous calls.")
            if account := await _find_account(platform, draft.values):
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


async def _find_account(platform: type[Description], values: Mapping[str, str]) -> str | None:
    """The operator's account, from a code that they send or else as they type it. None if they skip it."""
    try:
        # On PostgreSQL a server takes no lock, and may be on another machine.
        if tidy(values.get("DATABASE_URL", "")) and await confirm("Is the bot running now?", default=True):
            raise CannotPair("Its messages are left to it.")
        # Beside a running bot, watching for the code would take events that are meant for the bot.
        data_dir = ProcessSettings.load({"BOT_DATA_DIR": values.get("BOT_DATA_DIR", "")}).bot_data_dir
        with exclusive_use(data_dir, "server") if data_dir.exists() else nullcontext():
            async with platform(values).pair(new_code()) as pairing:
                return await _account_by_code(platform, pairing)
    except InUse:
        print("The bot seems to be running, and its messages are left to it.", platform.ids.where_to_find)
    except (CannotPair, SettingError) as obstacle:
        print(obstacle, platform.ids.where_to_find)
    while typed := await ask(f"Your {platform.name.title()} id (Enter to skip)"):
        if account := _typed_account(platform, typed):
            return account
    return None


async def _account_by_code(platform: type[Description], pairing: Pairing) -> str | None:
    print(pairing.instruction)
    while (typed := await ask("Then press Enter (or type your id, or - to skip)")) != "-":
        if typed:
            if account := _typed_account(platform, typed):
                return account
        elif person := await pairing.sender():
            print("The code came from", f"{excerpt(person.name, 40)} {person.account}".strip())
            return person.account
        else:
            print("The code has not arrived. If this bot is running elsewhere, it took the code: type your id.")
    return None


def _typed_account(platform: type[Description], typed: str) -> str | None:
    """The account that was typed, with or without its platform. If it is none, the operator is told so."""
    with suppress(ValueError):
        account = parse_account(typed if ":" in typed else f"{platform.name}:{typed}")
        # A name can pass for an id only where its case is corrected.
        is_name = platform.ids.upper_case and looks_like_a_name(typed)
        if platform_of(account) == platform.name and not is_name:
            return account
    print(f"That is no {platform.name.title()} id. {platform.ids.where_to_find}")
    return None
