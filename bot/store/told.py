"""What the bot has told a chat by itself since the model was last asked there, such as a reminder that fired."""

from operator import itemgetter
from typing import NamedTuple

from bot.core.abilities import abilities_of
from bot.core.outgoing import Notice
from bot.core.records import Route
from bot.store import outbox
from bot.store.base import Transaction

MOST_KEPT = 10
"""For each chat. Older ones are dropped."""
_LONGEST = 2200


class Told(NamedTuple):
    at: float
    account: str
    """Whose words or work it is about."""
    text: str
    outside_text: bool


def send(tx: Transaction, route: Route, message: Notice, account: str, outside_text: bool = False) -> None:
    """Queue a notice, and keep its words for the model."""
    if not abilities_of(route.platform).reads_messages:
        return
    outbox.add(tx, route, message, account)
    text = "".join(part.text for part in message.parts)[:_LONGEST]
    values = route.chat, tx.now, account, text, outside_text
    tx.run("INSERT INTO told (chat, at, account, text, outside_text) VALUES (?, ?, ?, ?, ?)", *values)
    newest = "SELECT id FROM told WHERE chat = ? ORDER BY id DESC LIMIT ?"
    tx.run(f"DELETE FROM told WHERE chat = ? AND id NOT IN ({newest})", route.chat, route.chat, MOST_KEPT)


def take(tx: Transaction, chat: str) -> list[Told]:
    """Oldest first. They are forgotten here, as the turn that takes them keeps them."""
    rows = tx.rows("DELETE FROM told WHERE chat = ? RETURNING id, at, account, text, outside_text", chat)
    return [
        Told(at, account, text, bool(outside_text))
        for _, at, account, text, outside_text in sorted(rows, key=itemgetter(0))
    ]
