"""The private file with the bot's address and the key. An agent's shell can read its environment, and prints it."""

import json
from pathlib import Path

from bot.cli.client.request import Bot, Misconfigured


def saved_path() -> Path:
    """It follows no variable but HOME, as an agent may keep others from its hooks."""
    return Path.home() / ".config/countersign/hook.json"


def saved_bot() -> Bot | None:
    """The bot that `hook --install` saved, if it has been run."""
    path = saved_path()
    try:
        return Bot(**json.loads(path.read_bytes()))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError, Misconfigured):
        raise Misconfigured(f"{path} cannot be read; run `countersign hook --install` again") from None
