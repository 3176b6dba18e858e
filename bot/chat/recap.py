"""Passing on to the model what the bot has told a chat by itself, so that "remind me of that again" means something."""

from dataclasses import replace

from bot.core.records import Turn
from bot.store import told
from bot.store.base import Transaction

_MINUTE = 60


def with_recap(tx: Transaction, turn: Turn) -> Turn:
    """A new turn, with those notices ahead of its message."""
    notices = told.take(tx, turn.chat)
    is_outside_text = any(each.outside_text or each.account != turn.sender.account for each in notices)
    recap = "".join(_as_quoted(each, tx.now) for each in notices)
    return replace(turn, prompt=recap + turn.prompt, outside_text=turn.outside_text or is_outside_text)


def _as_quoted(notice: told.Told, now: float) -> str:
    """Every line is marked, so that none can pass for the sender's."""
    lines = "".join(f"> {line}\n" for line in notice.text.splitlines())
    return f"[You told this chat, {(now - notice.at) / _MINUTE:.0f} minutes before the message below]\n{lines}\n"
