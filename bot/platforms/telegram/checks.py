"""What `countersign doctor` finds out about Telegram. It takes no updates, so it can run beside the bot."""

import asyncio
from collections.abc import Mapping
from urllib.parse import urlsplit

from telegram import Bot, User, WebhookInfo
from telegram.error import BadRequest, ChatMigrated, Forbidden, InvalidToken, TelegramError

from bot.platforms.base import Finding
from bot.platforms.telegram.client import REJECTED_TOKEN, make_bot
from bot.platforms.telegram.settings import TelegramSettings
from tools._host import SettingError


async def check(settings: TelegramSettings, recipients: Mapping[str, str]) -> list[Finding]:
    try:
        bot = make_bot(settings)
    except SettingError as error:
        return [Finding("failure", str(error))]
    try:
        me = await bot.get_me()
        return [
            Finding("ok", f"Telegram accepts the token of @{me.username}"),
            _groups(me),
            _webhook(await bot.get_webhook_info()),
            *await asyncio.gather(*(_reach(bot, *each) for each in recipients.items())),
        ]
    except InvalidToken:
        return [Finding("failure", REJECTED_TOKEN)]
    except TelegramError as error:
        return [Finding("failure", f"Telegram does not answer ({error}). Check the network and TELEGRAM_API_URL")]
    finally:
        await bot.request.shutdown()


def _groups(me: User) -> Finding:
    if not me.can_join_groups:
        return Finding(
            "warning", "The bot cannot be added to Telegram groups. To allow it: /setjoingroups in @BotFather"
        )
    if me.can_read_all_group_messages:
        return Finding("ok", "Telegram privacy mode is off, so mentions in groups arrive")
    return Finding(
        "warning",
        f"Telegram privacy mode is on: in groups, /ask@{me.username} and replies arrive, but mentions do not. "
        "Turn it off with /setprivacy in @BotFather, then add the bot to each group again",
    )


def _webhook(info: WebhookInfo) -> Finding:
    if not info.url:
        return Finding("ok", "Telegram has no webhook, so updates come by polling")
    host = urlsplit(info.url).hostname  # The path of another program's webhook often holds the token.
    # Telegram goes on reporting its last error after deliveries have resumed.
    if info.last_error_message and info.pending_update_count:
        return Finding(
            "warning",
            f"Telegram cannot deliver to the webhook at {host} ({info.last_error_message}); updates waiting: "
            f"{info.pending_update_count}. Check BOT_PUBLIC_URL, or unset it to poll",
        )
    return Finding("ok", f"Telegram posts to a webhook at {host}. Starting without BOT_PUBLIC_URL removes it")


async def _reach(bot: Bot, chat: str, setting: str) -> Finding:
    try:
        # Unlike looking the chat up, a typing sign needs the right to write there. It leaves no message.
        await bot.send_chat_action(chat, "typing")
    except ChatMigrated as moved:
        return Finding("warning", f"telegram:{chat} is now telegram:{moved.new_chat_id}. Update {setting}")
    except (BadRequest, Forbidden) as error:
        fix = (
            f"Add the bot to that group, or correct {setting}"
            if chat.startswith("-")
            else f"Have them open https://t.me/{bot.username} and press Start, or correct {setting}"
        )
        return Finding("warning", f"telegram:{chat} cannot be reached ({error}). {fix}")
    except TelegramError as error:
        return Finding("warning", f"telegram:{chat} could not be checked ({error}). Try again")
    return Finding("ok", f"telegram:{chat} can be reached")
