"""`countersign` without Telegram's limits on messages, which would hide how much the process itself can do."""

from dataclasses import replace

from bot.cli import main
from bot.platforms.telegram.adapter import Telegram

if __name__ == "__main__":
    Telegram.capabilities = replace(Telegram.capabilities, private_interval=0, overall_interval=0)
    main()
