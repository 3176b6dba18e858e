"""`countersign init`: ask for the tokens and the model, check each, find the first admin and write `.env`."""

import logging
from argparse import Namespace
from collections.abc import Awaitable, Callable
from functools import partial

from bot.cli.setup import model_checks
from bot.cli.setup.admins import choose_admins
from bot.cli.setup.draft import Draft, ask, confirm
from bot.cli.setup.findings import check_platform, failed, report
from bot.core.redaction import Redactor
from bot.core.settings.environment import ENV_FILE
from bot.core.settings.model import OPENAI_MODEL, OPENAI_URL, ModelSettings
from bot.core.visible import visible
from bot.platforms.base import Finding
from bot.platforms.description import Description
from bot.platforms.registry import PLATFORMS
from bot.settings.config import Config
from tools._host import SettingError


async def run(arguments: Namespace) -> int:
    # No formatter hides the secrets that are typed here, and the findings say all there is to say.
    logging.getLogger().addHandler(logging.NullHandler())
    draft = Draft(ENV_FILE)
    print(f"This writes {ENV_FILE} at the end.\nEnter keeps what is in [brackets], - clears it, and Ctrl-C leaves.")
    for platform in PLATFORMS:
        await _until_it_works(partial(_set_up_platform, platform), draft)
    await _until_it_works(_set_up_model, draft)
    await choose_admins(draft)
    draft.save()
    print()
    report([Finding("warning", text) for text in _loose_ends(draft)], Redactor(draft.values))
    print(f"Wrote {ENV_FILE}, which only you can read. Start the bot, or restart it, with `countersign`.")
    return 0


async def _until_it_works(set_up: Callable[[Draft], Awaitable[list[Finding]]], draft: Draft) -> None:
    """Repeat a group of questions until its answers pass their check, or the operator keeps them anyway."""
    while True:
        print()
        findings = await set_up(draft)
        report(findings, Redactor(draft.values))
        if not failed(findings) or not await confirm("Try again? If not, it is saved as it is", default=True):
            return


async def _set_up_platform(platform: type[Description], draft: Draft) -> list[Finding]:
    print(platform.where_to_get_tokens)
    for name, question in platform.tokens.items():
        await _ask_setting(draft, name, question, secret=True)
        if not platform.has_token(draft.values):
            _clear_secrets(platform, draft)
            return []
    try:
        return await check_platform(platform(draft.values), recipients={})
    except SettingError as error:
        return [Finding("failure", str(error))]


def _clear_secrets(platform: type[Description], draft: Draft) -> None:
    """Turn a platform off. A secret that was left behind would stop the bot, as a sign of a forgotten token."""
    for name, field in platform.settings_type.model_fields.items():
        if not field.repr:
            draft.set(name.upper(), "")


async def _set_up_model(draft: Draft) -> list[Finding]:
    await _ask_model(draft)
    try:
        settings = ModelSettings.load(draft.values)
        if settings.main:
            print("Asking the model…", flush=True)
        return await model_checks.check_main(settings)
    except SettingError as error:
        return [Finding("failure", str(error))]


async def _ask_setting(draft: Draft, name: str, question: str, default: str = "", secret: bool = False) -> str:
    """Ask for one setting, and note the answer in the draft. Returns the value that then holds."""
    current = draft.get(name)
    shown = "as it is" if secret and current else Redactor(draft.values)(current or default or "none")
    answer = await ask(f"{question} [{visible(shown)}]", secret)
    if answer == "-":
        draft.set(name, "")
    elif answer:
        draft.set(name, answer)
    return draft.get(name) or default


async def _ask_model(draft: Draft) -> None:
    print("For the model, any OpenAI-compatible server will do.\nWith no URL and no key, a small one runs here.")
    before = draft.get("OPENAI_BASE_URL") or OPENAI_URL
    url = await _ask_setting(draft, "OPENAI_BASE_URL", "Server URL", OPENAI_URL)
    if url.rstrip("/") != before.rstrip("/"):
        draft.set("OPENAI_API_KEY", "")  # A key goes only to the server that it was given for.
    key = await _ask_setting(draft, "OPENAI_API_KEY", "API key", secret=True)
    if url.rstrip("/") != OPENAI_URL:
        await _ask_setting(draft, "BOT_MODEL", "Model")
    elif key:
        await _ask_setting(draft, "BOT_MODEL", "Model", OPENAI_MODEL)
    else:
        draft.set("OPENAI_BASE_URL", "")


def _loose_ends(draft: Draft) -> list[str]:
    """What the operator still has to see to, now that the file is written."""
    ends = [f"Line {line} of {ENV_FILE} could not be read, and is now a comment" for line in draft.broken_lines]
    ends += [f"{name} is also set in the environment, which wins; unset it there" for name in draft.overridden]
    try:
        Config.load(draft.values)
    except SettingError as error:
        ends.append(f"The bot will not start until this is mended: {error}")
    return ends
