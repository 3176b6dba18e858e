"""The commands that people type. They act at once, ahead of the chat's queue."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bot.agent.toolbox import Toolbox
from bot.chat import questions
from bot.chat.access import Access
from bot.chat.approvals import Approvals
from bot.chat.cards import Cards
from bot.chat.pending import show_pending
from bot.chat.policy import Policy
from bot.chat.tool_list import list_tools
from bot.chat.withdrawal import end_turns
from bot.core.folders import chat_folder
from bot.core.outgoing import Notice, Part, notice
from bot.core.records import CallState, Route, Turn
from bot.core.texts import words
from bot.platforms.base import Message
from bot.store import calls, chats, people, reminders, turns
from bot.store.base import Transaction

NAMES = (*words("en").commands, "start")


def menu(language: str) -> dict[str, str]:
    """Without /forget, which a slip of the finger must not send."""
    return {name: purpose for name, purpose in words(language).commands.items() if name != "forget"}


def _untappable(text: str, route: Route) -> Notice:
    """Telegram turns a command in plain text into a link that sends it."""
    start = text.index("/forget")
    return Notice((Part(text, verbatim=(start, start + len("/forget")) if route.platform == "telegram" else None),))


@dataclass(frozen=True)
class Commands:
    policy: Policy
    access: Access
    approvals: Approvals
    cards: Cards
    toolbox: Toolbox
    data_dir: Path

    def run(self, tx: Transaction, message: Message) -> list[Notice]:
        """Returns what to say."""
        handlers: dict[str, Callable[[Transaction, Message], list[Notice]]] = {
            "": questions.ask,
            "ask": questions.ask,
            "use": self._use,
            "start": self._help,
            "help": self._help,
            "stop": self._stop,
            "reset": self._reset,
            "forget": self._forget,
            "pending": self._pending,
            "tools": self._tools,
            "usage": self._usage,
            "revoke": self.access.list_granted,
        }
        if handler := handlers.get(message.command):
            return handler(tx, message)
        return [notice(words(message.sender.language).unknown_command)]

    def _use(self, tx: Transaction, message: Message) -> list[Notice]:
        name, request, *_ = *message.text.split(maxsplit=1), "", ""
        choices = {tool.name.lower(): tool.name for tool in self.toolbox.offered()} | {"any": ""}
        if name.lower() in choices and request:
            return questions.ask(tx, replace(message, text=request), forced_tool=choices[name.lower()])
        if message.route.platform == "slack" and request:
            # There, "/ask use simple words" is more likely a question than a command.
            return questions.ask(tx, replace(message, text=f"use {message.text}"))
        return [notice(words(message.sender.language).use_usage)]

    def _help(self, tx: Transaction, message: Message) -> list[Notice]:
        say = words(message.sender.language)
        paragraphs = [say.greeting, "\n".join(f"/{name}: {purpose}" for name, purpose in say.commands.items())]
        if message.route.platform == "slack":
            paragraphs.append(say.slack_commands)
        return [_untappable("\n\n".join(paragraphs), message.route)]

    def _stop(self, tx: Transaction, message: Message) -> list[Notice]:
        say, account = words(message.sender.language), message.sender.account
        everyones = self.policy.is_admin(account)
        ended = [turn for turn in turns.open_in(tx, message.route.chat) if everyones or turn.sender.account == account]
        return self._end(tx, message, ended, say.stopped if ended else say.nothing_to_stop)

    def _reset(self, tx: Transaction, message: Message) -> list[Notice]:
        chat = message.route.chat
        chats.start_afresh(tx, chat)
        chats.read_thread(tx, chat, message.at)
        return self._end(tx, message, turns.open_in(tx, chat), words(message.sender.language).was_reset)

    def _forget(self, tx: Transaction, message: Message) -> list[Notice]:
        say, chat = words(message.sender.language), message.route.chat
        if not message.route.private and not self.policy.is_admin(message.sender.account):
            return [notice(say.admins_only)]
        if message.text:  # As in "/forget what I said about Bob".
            return [_untappable(say.forget_alone, message.route)]
        said = self._end(tx, message, turns.open_in(tx, chat), say.forgotten)
        for call in calls.unsettled(tx, chat):
            if call.state is not CallState.RUNNING:  # A request for access, whose turn was never open.
                self.approvals.settle(tx, call, CallState.WITHDRAWN, by=message.sender)
        chats.start_afresh(tx, chat)
        chats.read_thread(tx, chat, message.at)
        turns.erase(tx, chat)
        for reminder in reminders.of_chat(tx, chat):
            reminders.remove(tx, reminder.id)
        # Before the commit: if the process dies here, the command is delivered again.
        if (folder := chat_folder(self.data_dir, chat)).exists():
            shutil.rmtree(folder)
        return said

    def _end(self, tx: Transaction, message: Message, ended: list[Turn], text: str) -> list[Notice]:
        left = end_turns(tx, self.approvals, message.route.chat, ended, message.sender)
        say, route = words(message.sender.language), message.route
        sentences = [text, *(say.still_running.format(tool=call.tool) for call in left)]
        if route.platform == "slack" and not route.thread and not route.private:
            sentences.append(say.threads_apart)
        return [notice(" ".join(sentences))]

    def _pending(self, tx: Transaction, message: Message) -> list[Notice]:
        return show_pending(tx, self.policy, self.cards, message)

    def _tools(self, tx: Transaction, message: Message) -> list[Notice]:
        return [notice(list_tools(self.toolbox, self.policy, words(message.sender.language)))]

    def _usage(self, tx: Transaction, message: Message) -> list[Notice]:
        say, budget = words(message.sender.language), self.policy.settings.bot_daily_tokens
        text = say.usage_of_budget if budget else say.usage
        return [notice(text.format(used=people.tokens_today(tx, message.sender.account), budget=budget))]
