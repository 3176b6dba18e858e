"""What both peers share: python-telegram-bot's `Application`, and the least calculator that will do."""

import asyncio
import math
import os
from collections.abc import Awaitable, Callable

from telegram import Update
from telegram.ext import Application, MessageHandler, filters

SYSTEM = "You are a helpful assistant."


def calculator(expression: str) -> str:
    """Multiply whole numbers, such as 6 * 7."""
    return str(math.prod(int(factor) for factor in expression.split("*")))


async def serve(answer: Callable[[int, str], Awaitable[str]]) -> None:
    async def on_message(update: Update, _: object) -> None:
        message = update.message
        if message and message.text:
            await message.reply_text(await answer(message.chat_id, message.text))

    builder = Application.builder().token(os.environ["TELEGRAM_BOT_TOKEN"]).concurrent_updates(True)
    application = builder.base_url(f"{os.environ['TELEGRAM_API_URL']}/bot").build()
    application.add_handler(MessageHandler(filters.TEXT, on_message))
    assert application.updater
    async with application:
        await application.start()
        await application.updater.start_polling()
        await asyncio.Event().wait()
