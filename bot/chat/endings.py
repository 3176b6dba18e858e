"""Telling people that their stored work has ended without their word. A model may keep quiet, so the bot says it."""

from dataclasses import replace

from bot.chat.cards import place_of
from bot.core.cron import in_words
from bot.core.outgoing import Notice, notice, notifying
from bot.core.records import Person, Reminder, Route, Turn, route_to
from bot.core.texts import words
from bot.core.timezones import local_time
from bot.core.visible import who
from bot.store import outbox, told
from bot.store.base import Transaction


def report_cancelled(tx: Transaction, reminder: Reminder, by: Person) -> None:
    """In the chat in which it would have fired, with all that is needed to set it again."""
    message = _cancelled(reminder, by)
    # The model reads of it in the result of its own call.
    outbox.add(tx, reminder.route, notifying(message), reminder.owner.account)
    if by.account != reminder.owner.account and not reminder.route.private:
        _tell_in_private(tx, reminder.owner, reminder.route, message)


def report_erased(tx: Transaction, reminder: Reminder, by: Person) -> None:
    """In private, as its chat is to hold nothing of it."""
    if by.account != reminder.owner.account:
        _tell_in_private(tx, reminder.owner, reminder.route, replace(_cancelled(reminder, by), was_erased=True))


def report_lapsed(tx: Transaction, reminder: Reminder) -> None:
    """Its owner may no longer use the bot, and so is not sent its words."""
    say = words(reminder.owner.language)
    text = say.reminder_lapsed.format(id=reminder.short_id, place=place_of(reminder.route, say))
    _tell_in_private(tx, reminder.owner, reminder.route, notice(text))


def report_stopped(tx: Transaction, ended: list[Turn], by: Person) -> None:
    """Once to each person whose turns someone else has ended. The edit of a card notifies nobody."""
    others = {turn.sender.account: turn for turn in ended if turn.sender.account != by.account}
    for turn in others.values():
        say = words(turn.sender.language)
        text = say.stopped_by_other.format(person=who(by), place=place_of(turn.route, say))
        _tell_in_private(tx, turn.sender, turn.route, notice(text))


def _cancelled(reminder: Reminder, by: Person) -> Notice:
    say = words(reminder.owner.language)
    time = local_time(reminder.due_at, reminder.timezone)
    if reminder.task:
        template = say.task_cancelled
        time = f"{in_words(reminder.repeat, reminder.owner.language)} ({reminder.timezone})"
    else:
        template = say.reminder_cancelled
        time += say.reminder_repeats[reminder.repeat]
    return notice(template.format(time=time, person=who(by), text=reminder.text))


def _tell_in_private(tx: Transaction, person: Person, asked_at: Route, message: Notice) -> None:
    if not asked_at.asker and not asked_at.private:
        return  # An anonymous post has nobody behind it.
    route = asked_at if asked_at.private else route_to(person.account)
    if message.was_erased:  # Its words must not stay in the store.
        outbox.add(tx, route, message, person.account)
    else:
        told.send(tx, route, message, person.account, outside_text=True)  # It may name someone else.
