"""The commands that people type, and the buttons that they press. They act at once, ahead of the chat's queue."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from bot.chat import access, approvals, codes, editing, home_tabs, notes, pending, questions, usage
from bot.chat.forgetting import forget
from bot.chat.models import ModelChoice
from bot.chat.reminders import schedules
from bot.chat.report import command as report
from bot.chat.tool_list import list_tools
from bot.chat.withdrawal import end_turns
from bot.core.forms import Form, Mistake
from bot.core.outgoing import Notice, Part, Verb, notice
from bot.core.records import ANY_TOOL, Turn
from bot.core.texts import words
from bot.core.titles import title_of
from bot.gate.gate import Gate
from bot.platforms.base import Capabilities, Message, Press, Submission
from bot.store import chats, turns
from bot.store.base import ReloadAsked, Transaction

NAMES = (*words("en").commands, "start")


def menu(language: str) -> dict[str, str]:
    """The commands and their purposes, for a menu. Not /forget, which a slip of the finger must not send."""
    return {name: purpose for name, purpose in words(language).commands.items() if name != "forget"}


@dataclass(frozen=True)
class Commands:
    """Passes each command and each press to what handles it."""

    gate: Gate
    platforms: Mapping[str, Capabilities]
    models: ModelChoice

    def run(self, tx: Transaction, message: Message) -> list[Notice]:
        """Carry out a message's command. A message without one is a question. Returns what to say."""
        handlers: dict[str, Callable[[Transaction, Message], list[Notice]]] = {
            "": questions.ask,
            "ask": questions.ask,
            "use": self._use,
            "start": self._help,
            "help": self._help,
            "stop": self._stop,
            "reset": self._reset,
            "forget": self._forget,
            "pending": lambda tx, message: pending.show(tx, self.gate, message),
            "report": lambda tx, message: report.ask(tx, self.gate.policy(tx), message),
            "grants": lambda tx, message: approvals.list_grants(tx, self.gate.policy(tx), message),
            "reload": self._reload,
            "tools": self._tools,
            "notes": lambda tx, message: notes.command(tx, self.gate, message),
            "usage": lambda tx, message: usage.report(tx, self.gate.policy(tx), message),
            "model": self.models.command,
            "revoke": lambda tx, message: access.list_granted(tx, self.gate, message),
        }
        if handler := handlers.get(message.command):
            return handler(tx, message)
        return [notice(words(message.sender.language).unknown_command)]

    def press(self, tx: Transaction, press: Press, verb: Verb, subject: str) -> str | Form:
        """Do what a button stands for. Returns a few words for whoever pressed, or a form for them to fill in."""
        gate = self.gate
        person = press.sender
        match verb:
            case Verb.APPROVE | Verb.GIVE_GRANT | Verb.IT_HAPPENED | Verb.IT_DID_NOT:
                return codes.decide(tx, gate, press, verb, subject, self.platforms[press.route.platform].forms)
            case Verb.DENY | Verb.CANCEL:
                return approvals.vote(tx, gate, verb, subject, person)
            case Verb.EDIT:
                return editing.open_form(tx, gate, subject, person)
            case Verb.APPROVE_ALL:
                return approvals.approve_all(tx, gate, subject, person)
            case Verb.REVOKE_GRANT:
                return approvals.revoke_grant(tx, gate, subject, person)
            case Verb.REQUEST_ACCESS:
                return access.request(tx, gate, press)
            case Verb.REVOKE_ACCESS:
                return access.revoke(tx, gate, press, subject)
            case Verb.CONFIRM_ACCESS:
                return access.confirm(tx, gate, person, subject)
            case Verb.CHOOSE_MODEL:
                return self.models.take_press(tx, press, subject)
            case Verb.RESUME_TASK:
                return schedules.resume(tx, person, subject)
            case Verb.SHOW_CARD:
                return pending.show_card(tx, gate, press, subject)
            case Verb.TURN_PAGE:
                return pending.turn_page(tx, gate, press, subject)
            case Verb.TURN_HOME_PAGE:
                return home_tabs.turn_page(tx, press, subject)
            case Verb.DELETE_NOTE:
                return notes.delete(tx, gate, person, subject)

    def submit(self, tx: Transaction, submission: Submission, verb: Verb, subject: str) -> str | Mistake:
        """Take the answers to a form that a press opened. Returns a few words for their writer, or their mistake."""
        match verb:
            case Verb.EDIT:
                return editing.take_submission(tx, self.gate, subject, submission)
            case Verb.APPROVE | Verb.GIVE_GRANT | Verb.IT_HAPPENED | Verb.IT_DID_NOT:
                return codes.take_submission(tx, self.gate, submission, verb, subject)
            case _:
                return words(submission.sender.language).no_such_request

    def _use(self, tx: Transaction, message: Message) -> list[Notice]:
        """`/use TOOL REQUEST`: a question for which the model must call that tool first."""
        name, request, *_ = *message.text.split(maxsplit=1), "", ""
        choices = {tool.name.lower(): tool.name for tool in self.gate.tools_for(tx, message.sender.account)}
        choices["any"] = ANY_TOOL
        if message.own_words == message.text:  # Or the change of its text would pass for hidden words.
            message = replace(message, own_words=None)
        if name.lower() in choices and request:
            return questions.ask(tx, replace(message, text=request), forced_tool=choices[name.lower()])
        if not self.platforms[message.route.platform].slash_commands and request:
            # There, "/ask use simple words" is more likely a question than a command.
            return questions.ask(tx, replace(message, text=f"use {message.text}"))
        return [notice(words(message.sender.language).use_usage)]

    def _help(self, tx: Transaction, message: Message) -> list[Notice]:
        say = words(message.sender.language)
        paragraphs = [say.greeting, "\n".join(f"/{name}: {purpose}" for name, purpose in say.commands.items())]
        if not self.platforms[message.route.platform].slash_commands:
            paragraphs.append(say.commands_after_ask)
        return [self._with_forget_unlinked("\n\n".join(paragraphs), message)]

    def _stop(self, tx: Transaction, message: Message) -> list[Notice]:
        say = words(message.sender.language)
        ended = self._turns_sender_may_end(tx, message)
        return self._end(tx, message, ended, say.stopped if ended else say.nothing_to_stop)

    def _reset(self, tx: Transaction, message: Message) -> list[Notice]:
        said = self._end(tx, message, self._turns_sender_may_end(tx, message), words(message.sender.language).was_reset)
        chats.start_afresh(tx, message.route.chat)
        chats.read_thread(tx, message.route.chat, message.at)
        return said

    def _forget(self, tx: Transaction, message: Message) -> list[Notice]:
        say = words(message.sender.language)
        if not message.route.private and not self.gate.policy(tx).is_admin(message.sender.account):
            return [notice(say.admins_only)]
        if message.text:  # As in "/forget what I said about Bob".
            return [self._with_forget_unlinked(say.forget_alone, message)]
        left = forget(tx, self.gate, message)
        said = [notice(say.still_running.format(title=title_of(call, message.sender.language))) for call in left]
        return said + (notes.erase(tx, self.gate, message.sender) if message.route.private else [])

    def _reload(self, tx: Transaction, message: Message) -> list[Notice]:
        say = words(message.sender.language)
        account = message.sender.account
        if not self.gate.policy(tx).is_admin(account):
            return [notice(say.admins_only)]
        tx.facts.append(ReloadAsked(account))  # The file is checked outside any transaction.
        return [] if message.route.private else [notice(say.reload_reported)]

    def _tools(self, tx: Transaction, message: Message) -> list[Notice]:
        theirs = self.gate.tools_for(tx, message.sender.account)
        say = words(message.sender.language)
        return [notice(list_tools(theirs, self.gate.toolbox, self.gate.policy(tx), say))]

    def _turns_sender_may_end(self, tx: Transaction, message: Message) -> list[Turn]:
        """An admin ends everyone's turns, and anyone else only their own."""
        account = message.sender.account
        everyones = self.gate.policy(tx).is_admin(account)
        return [turn for turn in turns.open_in(tx, message.route.chat) if everyones or turn.sender.account == account]

    def _end(self, tx: Transaction, message: Message, ended: list[Turn], *text: str) -> list[Notice]:
        """End these turns. Returns the notice: the text, and which calls are still running."""
        left = end_turns(tx, self.gate, message.route.chat, ended, message.sender)
        say = words(message.sender.language)
        route = message.route
        sentences = [*text, *(say.still_running.format(title=title_of(call, message.sender.language)) for call in left)]
        if self.platforms[route.platform].replies == "in_thread" and not route.thread and not route.private:
            sentences.append(say.threads_apart)
        return [notice("\n".join(sentences))] if sentences else []

    def _with_forget_unlinked(self, text: str, message: Message) -> Notice:
        """A notice in which /forget is no link, so that a stray tap erases nothing."""
        start = text.index("/forget")
        linked = self.platforms[message.route.platform].links_commands
        return Notice((Part(text, verbatim=(start, start + len("/forget")) if linked else None),))
