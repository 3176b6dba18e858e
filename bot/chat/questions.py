"""Turning a message into a turn for the model to answer."""

from dataclasses import replace

from bot.chat.recap import with_recap
from bot.core.call import Call
from bot.core.outgoing import Notice, notice
from bot.core.records import Turn, new_turn_id
from bot.core.texts import words
from bot.core.visible import excerpt
from bot.platforms.base import Message, Quote
from bot.store import calls, chats, turns
from bot.store.base import Transaction
from tools._host import Context, ToolError

MOST_OPEN_TURNS = 30
"""The most that one person may have, in all their chats."""
LONGEST_MESSAGE = 100_000
_WAIT_FOR_REST = 1.5
"""Seconds for which a turn waits for the next piece of a split message."""
_HEADINGS = {
    "reply": "In reply to {author}",
    "forward": "Forwarded, and written by {author}",
    "attachment": "Attached, and written by {author}",
    "thread": "Earlier in this thread, {author} wrote",
}


def ask(tx: Transaction, message: Message, forced_tool: str | None = None) -> list[Notice]:
    """Store a message as a new turn, and wake its chat. Returns a notice if the message cannot be taken."""
    say = words(message.sender.language)
    quotes = _quotes(tx, message)
    if not (message.text.strip() or message.attachments or quotes):
        return [notice(say.empty_question)]
    if len(message.text) > LONGEST_MESSAGE:
        return [notice(say.message_too_long.format(limit=LONGEST_MESSAGE))]
    blank = Turn(
        id=new_turn_id(), route=message.route, sender=message.sender, text="", prompt="", forced_tool=forced_tool
    )
    turn = with_recap(tx, _with_message(tx, blank, message, quotes))
    turns.add(tx, turn)
    chats.wake(tx, turn.chat)
    return []


def too_many_notice(tx: Transaction, message: Message) -> Notice | None:
    """The refusal for a sender who has too many open turns, if this one has."""
    count = len(turns.chats_of_open(tx, message.sender.account))
    if count < MOST_OPEN_TURNS:
        return None
    return notice(words(message.sender.language).too_many_messages.format(count=count))


def turn_being_gathered(tx: Transaction, message: Message) -> Turn | None:
    """The turn that this message is the next piece of, if the platform split one."""
    turn = None if message.command else turns.gathering(tx, message.route.chat, message.sender.account)
    return turn if turn and len(turn.prompt) <= LONGEST_MESSAGE else None


def extend(tx: Transaction, turn: Turn, message: Message) -> None:
    """Add the next piece of a split message to its turn."""
    # Each piece of a split reply repeats what it replies to.
    if message.quote and _as_quoted(message.quote) in turn.prompt:
        message = replace(message, quote=None)
    turns.rewrite(tx, _with_message(tx, turn, message, _quotes(tx, message)))
    chats.wake(tx, turn.chat)


def call_by_person(tx: Transaction, context: Context) -> Call:
    """The call that a tool is running, under its chat's lock, for a tool that keeps something in its asker's name."""
    call = calls.lock(tx, context.call_id)
    if call is None or calls.is_abandoned(tx, call.id):
        raise ToolError("the request was cancelled.")
    if call.origin.kind != "turn" or call.origin.anonymous:
        raise ToolError("only a person who writes in their own name can ask for this.")
    return call


def _quotes(tx: Transaction, message: Message) -> list[Quote]:
    """The other messages that the model reads with this one.

    Each message of a thread is passed on once, and none from before a reset.
    """
    read_until = chats.read_thread(tx, message.route.chat, message.at) if message.at else 0
    unread = [quote for quote in message.context if quote.kind != "thread" or quote.at > read_until]
    return [quote for quote in (message.quote, *unread) if quote and (quote.text or quote.attachments)]


def _with_message(tx: Transaction, turn: Turn, message: Message, quotes: list[Quote]) -> Turn:
    """The turn with this message, or piece of one, added."""
    own_words = message.text if message.own_words is None else message.own_words
    speaker = "" if message.route.private or turn.prompt else f"{excerpt(message.sender.name, 64)}: "
    files = (*(replace(file, quoted=True) for quote in quotes for file in quote.attachments), *message.attachments)
    uploads = any(file.kind != "voice" or file.quoted for file in files)
    # Anonymous posts share one account, so any of them may be a second person's.
    outside = bool(quotes) or own_words != message.text or uploads or message.anonymous
    return replace(
        turn,
        text=_lines(turn.text, message.text),
        own_words=_lines(turn.own_words, own_words),
        outside_text=turn.outside_text or outside,
        prompt=_lines(turn.prompt, *map(_as_quoted, quotes), speaker + message.text),
        attachments=turn.attachments + files,
        due_at=tx.now + _WAIT_FOR_REST if message.continued else 0,
    )


def _as_quoted(quote: Quote) -> str:
    """A quote as the model reads it. Every line is marked, so that none can pass for the sender's."""
    text = (
        quote.text if len(quote.text) <= LONGEST_MESSAGE else f"{quote.text[:LONGEST_MESSAGE]}\n[The rest is left out.]"
    )
    files = [f"[File: {excerpt(file.name, 64)}]" for file in quote.attachments]
    heading = _HEADINGS[quote.kind].format(author=excerpt(quote.author, 64) or "someone")
    quoted = "".join(f"> {line}\n" for line in (*text.splitlines(), *files))
    return f"[{heading}]\n{quoted}"


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))
