"""`countersign init`: ask for the tokens and the model, check each, find the first admin and write `.env`."""

import logging
from argparse import Namespace

from bot.cli.setup import model_checks
from bot.cli.setup.draft import Draft, ask, confirm
from bot.cli.setup.findings import check_platform, failed, report
from bot.core.redaction import Redactor
from bot.core.settings.config import Config
from bot.core.settings.environment import ENV_FILE
from bot.core.settings.model import OPENAI_MODEL, OPENAI_URL, ModelSettings
from bot.core.settings.platforms import SlackSettings, TelegramSettings
from bot.core.visible import visible
from bot.platforms.base import Finding
from tools._host import SettingError


async def run(arguments: Namespace) -> int:
    # No formatter hides the secrets that are typed here, and the findings say all there is to say.
    logging.getLogger().addHandler(logging.NullHandler())
    draft = Draft(ENV_FILE)
    print(f"This writes {ENV_FILE} at the end.\nEnter keeps what is in [brackets], - clears it, and Ctrl-C leaves.")
    for questions, kind in (
        (_ask_telegram, TelegramSettings),
        (_ask_slack, SlackSettings),
        (_ask_model, ModelSettings),
    ):
        while True:
            print()
            findings = await _check(kind, draft) if await questions(draft) else []
            report(findings, Redactor(draft.values))
            if not failed(findings) or not await confirm("Try again? If not, it is saved as it is", default=True):
                break
    from bot.cli.setup.admins import choose_admins  # Slow to import, as it uses both platforms' libraries.

    await choose_admins(draft)
    draft.save()
    print()
    report([Finding("warning", text) for text in _loose_ends(draft)], Redactor(draft.values))
    print(f"Wrote {ENV_FILE}, which only you can read. Start the bot, or restart it, with `countersign`.")
    return 0


async def _check(kind: type[TelegramSettings | SlackSettings | ModelSettings], draft: Draft) -> list[Finding]:
    try:
        settings = kind.load(draft.values)
        if not isinstance(settings, ModelSettings):
            return await check_platform(settings, {})
        if settings.main:
            print("Asking the model…", flush=True)
        return await model_checks.check_main(settings)
    except SettingError as error:
        return [Finding("failure", str(error))]


async def _setting(draft: Draft, name: str, question: str, default: str = "", secret: bool = False) -> str:
    current = draft.get(name)
    shown = "as it is" if secret and current else Redactor(draft.values)(current or default or "none")
    answer = await ask(f"{question} [{visible(shown)}]", secret)
    draft.set(name, "" if answer == "-" else answer or current)
    return draft.get(name) or default


async def _ask_telegram(draft: Draft) -> bool:
    """Like the next two, it returns whether there is something to check."""
    print("For Telegram, send /newbot to https://t.me/BotFather and copy the token.")
    return bool(await _setting(draft, "TELEGRAM_BOT_TOKEN", "Telegram token", secret=True))


async def _ask_slack(draft: Draft) -> bool:
    print("For Slack, make an app at https://api.slack.com/apps as docs/how-to/set-up-slack.md says.")
    if token := await _setting(draft, "SLACK_BOT_TOKEN", "Slack bot token (xoxb-)", secret=True):
        await _setting(draft, "SLACK_APP_TOKEN", "Slack app-level token (xapp-)", secret=True)
    else:
        draft.set("SLACK_APP_TOKEN", "")
        draft.set("SLACK_SIGNING_SECRET", "")
    return bool(token)


async def _ask_model(draft: Draft) -> bool:
    print("For the model, any OpenAI-compatible server will do.\nWith no URL and no key, a small one runs here.")
    before = draft.get("OPENAI_BASE_URL") or OPENAI_URL
    url = await _setting(draft, "OPENAI_BASE_URL", "Server URL", OPENAI_URL)
    if url.rstrip("/") != before.rstrip("/"):
        draft.set("OPENAI_API_KEY", "")  # A key goes only to the server that it was given for.
    key = await _setting(draft, "OPENAI_API_KEY", "API key", secret=True)
    if url.rstrip("/") != OPENAI_URL:
        await _setting(draft, "BOT_MODEL", "Model")
    elif key:
        await _setting(draft, "BOT_MODEL", "Model", OPENAI_MODEL)
    else:
        draft.set("OPENAI_BASE_URL", "")
    return True


def _loose_ends(draft: Draft) -> list[str]:
    ends = [f"Line {line} of {ENV_FILE} could not be read, and is now a comment" for line in draft.broken_lines]
    ends += [f"{name} is also set in the environment, which wins; unset it there" for name in draft.overridden]
    try:
        Config.load(draft.values)
    except SettingError as error:
        ends.append(f"The bot will not start until this is mended: {error}")
    return ends
