"""Turning a message into a turn for the model to answer."""

from dataclasses import replace

from bot.chat.visible import excerpt
from bot.outgoing import Notice, notice
from bot.platforms.base import Message
from bot.records import Turn, new_turn_id
from bot.store import chats, turns
from bot.store.base import Transaction
from bot.texts import words

MOST_OPEN_TURNS = 30
"""For each person, in all their chats."""
LONGEST_MESSAGE = 100_000
_WAIT_FOR_REST = 1.5
"""Seconds."""


def ask(tx: Transaction, message: Message, forced_tool: str | None = None) -> list[Notice]:
    """Returns the reason, if it cannot be taken."""
    say, message = words(message.sender.language), _with_quoted(tx, message)
    if not (message.text.strip() or message.attachments or (message.quote and message.quote.text)):
        return [notice(say.empty_question)]
    if len(message.text) > LONGEST_MESSAGE:
        return [notice(say.message_too_long.format(limit=LONGEST_MESSAGE))]
    if (count := len(turns.chats_of_open(tx, message.sender.account))) >= MOST_OPEN_TURNS:
        return [notice(say.too_many_messages.format(count=count))]
    turn = Turn(
        id=new_turn_id(),
        route=message.route,
        sender=message.sender,
        text=message.text,
        prompt=_prompt(message),
        attachments=message.attachments,
        forced_tool=forced_tool,
        due_at=_due_at(tx, message),
    )
    turns.add(tx, turn)
    chats.wake(tx, turn.chat)
    return []


def unfinished(tx: Transaction, message: Message) -> Turn | None:
    """The turn that this message is the next piece of, if the platform split one."""
    turn = None if message.command else turns.gathering(tx, message.route.chat, message.sender.account)
    return turn if turn and len(turn.text) <= LONGEST_MESSAGE else None


def extend(tx: Transaction, turn: Turn, message: Message) -> None:
    more = f"\n{message.text}" if message.text else ""
    attachments = turn.attachments + message.attachments
    longer = replace(turn, text=turn.text + more, prompt=turn.prompt + more, attachments=attachments)
    turns.rewrite(tx, replace(longer, due_at=_due_at(tx, message)))
    chats.wake(tx, turn.chat)


def _with_quoted(tx: Transaction, message: Message) -> Message:
    """Takes in the files of the message replied to. A thread's root is passed on once, and not after a reset."""
    quote = message.quote
    if quote is None or (quote.is_root and not chats.is_new(tx, message.route.chat)):
        return replace(message, quote=None)
    files = tuple(file for file in quote.attachments if file.kind in ("document", "photo"))
    return replace(message, attachments=files + message.attachments)


def _due_at(tx: Transaction, message: Message) -> float:
    return tx.now + _WAIT_FOR_REST if message.continued else 0


def _prompt(message: Message) -> str:
    text = message.text if message.route.private else f"{excerpt(message.sender.name, 64)}: {message.text}"
    if not message.quote or not message.quote.text:
        return text
    quoted = "\n".join(f"> {line}" for line in message.quote.text.splitlines())
    return f"[In reply to {excerpt(message.quote.author, 64) or 'this message'}]\n{quoted}\n\n{text}"
