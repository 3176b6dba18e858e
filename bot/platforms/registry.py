"""The platforms that the bot can serve. To add one, give it a folder with a `Description`, and list that here."""

from bot.platforms import slack, telegram
from bot.platforms.description import Description

PLATFORMS: list[type[Description]] = [
    telegram.TelegramDescription,
    slack.SlackDescription,
]
