"""A chat's own row: its lock, its next deadline and its summary."""

from dataclasses import replace

from bot.core.records import Chat, Route, Summary, Turn, platform_of
from bot.store.base import JobKind, Transaction
from bot.store.codec import ROUTE


def lock(tx: Transaction, chat: str) -> Chat:
    """Lock a chat's row and read it, creating it if it is new. Every transaction that changes a chat starts so."""
    columns = "summary, summary_through, timezone, preview_route, exposed, model"
    row = tx.row(f"SELECT {columns} FROM chats WHERE id = ? {tx.row_lock}", chat)
    if row is None:
        tx.run("INSERT INTO chats (id, platform) VALUES (?, ?) ON CONFLICT DO NOTHING", chat, platform_of(chat))
        return lock(tx, chat)
    summary, through, timezone, route, exposed, model = row
    return Chat(chat, Summary(summary, through), timezone, ROUTE.load(route) if route else None, bool(exposed), model)


def wake(tx: Transaction, chat: str) -> None:
    """Mark a chat as due now, and have its worker started after the commit."""
    sleep_until(tx, chat, 0)
    tx.add_job(JobKind.TURNS, chat)


def sleep_until(tx: Transaction, chat: str, due_at: float | None) -> None:
    """Set when the chat is next due. With None, it sleeps until something wakes it."""
    tx.run("UPDATE chats SET due_at = ? WHERE id = ?", due_at, chat)


def due(tx: Transaction, platform: str) -> list[str]:
    """The chats of a platform whose time has come."""
    return [chat for (chat,) in tx.rows("SELECT id FROM chats WHERE platform = ? AND due_at <= ?", platform, tx.now)]


def position_for(tx: Transaction, turn: Turn) -> int:
    """The position that makes this turn the chat's latest."""
    sql = "UPDATE chats SET position = position + 1 WHERE id = ? AND (position = 0 OR position <> ?) RETURNING position"
    return int(tx.value(sql, turn.chat, turn.position) or turn.position)


def summarise(tx: Transaction, chat: str, old: Summary, new: Summary) -> None:
    """Replace a chat's summary, unless the chat was reset while the model wrote the new one."""
    sql = "UPDATE chats SET summary = ?, summary_through = ? WHERE id = ? AND summary_through = ?"
    tx.run(sql, new.text, new.through, chat, old.through)


def start_afresh(tx: Transaction, chat: str) -> None:
    """Reset a chat, so that the model reads none of its earlier turns.

    The reset takes up a position, so that a turn which outlives it gets a later one when it goes on. Such a turn brings
    back what it has read, so the chat stays exposed.
    """
    tx.run("DELETE FROM told WHERE chat = ?", chat)
    tx.run(
        "UPDATE chats SET summary = '', position = position + 1, summary_after = position + 1,"
        " summary_through = position + 1,"
        " exposed = EXISTS (SELECT 1 FROM turns WHERE chat = chats.id AND open AND NOT erases_files) WHERE id = ?",
        chat,
    )


def expose(tx: Transaction, chat: str) -> None:
    """Note that the model has read outside text in this chat."""
    tx.run("UPDATE chats SET exposed = TRUE WHERE id = ?", chat)


def timezone(tx: Transaction, chat: Chat) -> str:
    """A chat's time zone, or "" if none was set.

    Threads share their room's, as on Slack each mention starts a new one.
    """
    room, _, thread = chat.id.partition("/")
    return str(tx.value("SELECT timezone FROM chats WHERE id = ?", room) or "") if thread else chat.timezone


def set_timezone(tx: Transaction, chat: str, zone: str) -> None:
    room = lock(tx, chat.partition("/")[0])
    tx.run("UPDATE chats SET timezone = ? WHERE id = ?", zone, room.id)


def model(tx: Transaction, chat: Chat) -> str:
    """The model that a chat chose, or "" if it chose none. A thread that has not chosen one has its room's."""
    room, _, thread = chat.id.partition("/")
    if chat.model or not thread:
        return chat.model
    return str(tx.value("SELECT model FROM chats WHERE id = ?", room) or "")


def set_model(tx: Transaction, chat: str, name: str) -> None:
    tx.run("UPDATE chats SET model = ? WHERE id = ?", name, chat)


def read_thread(tx: Transaction, chat: str, until: float) -> float:
    """Note that a thread has been passed on up to this time. Returns how far it had been before."""
    before: float = tx.value("SELECT thread_read_until FROM chats WHERE id = ?", chat)
    tx.run("UPDATE chats SET thread_read_until = ? WHERE id = ?", max(before, until), chat)
    return before


def note_live_message(tx: Transaction, route: Route) -> None:
    """Note that the chat may be showing a live message.

    This also makes the chat due, so that a worker will remove a live message that came after the last one left.
    """
    tx.run("UPDATE chats SET preview_route = ?, due_at = 0 WHERE id = ?", ROUTE.dump(route), route.chat)


def clear_live_message(tx: Transaction, chat: str) -> None:
    tx.run("UPDATE chats SET preview_route = '' WHERE id = ?", chat)


def note_move(tx: Transaction, route: Route, former_room: str) -> None:
    """Note that the platform has given a room a new id."""
    first_room = with_first_room(tx, replace(route, room=former_room)).first_room or former_room
    tx.run("INSERT INTO moved_rooms VALUES (?, ?) ON CONFLICT DO NOTHING", f"{route.platform}:{route.room}", first_room)


def with_first_room(tx: Transaction, route: Route) -> Route:
    """The route, with the id that its room had when we met it.

    A room that moved stays the same chat, with the same history, files and permissions.
    """
    if route.private:
        return route
    first_room = tx.value("SELECT first_room FROM moved_rooms WHERE room = ?", f"{route.platform}:{route.room}")
    return replace(route, first_room=first_room or "")
