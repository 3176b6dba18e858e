"""Telegram, by long polling or webhook."""

from bot.platforms.telegram.adapter import Telegram

__all__ = ["Telegram"]
