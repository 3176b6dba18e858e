"""The terminal: turn lines into events, and messages into output."""

import asyncio
import getpass
import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bot.core.call import Call
from bot.core.credentials import masked_call
from bot.core.outgoing import Part, Verb
from bot.core.records import Attachment, Person, Route, new_id
from bot.core.visible import excerpt
from bot.platforms.base import Capabilities, Message, Quote, Receive, Refused
from tools._host import in_own_thread

NAME = "terminal"
_COMMAND = re.compile(r"/([A-Za-z]+)(?:\s+(.*))?", re.DOTALL)
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_POLL_SECONDS = 0.05
_EXCERPT = 160
_DENIAL = "Piped input approves nothing. To decide, run `countersign chat` in a terminal."


@dataclass(frozen=True)
class ChatStatus:
    busy: bool
    waiting: Sequence[str]
    """The calls that wait for a decision."""


@dataclass(frozen=True)
class OpenCard:
    ref: str
    part: Part


class Terminal(ABC):
    name = NAME
    capabilities = Capabilities(
        text=100_000, private_interval=0, group_interval=0, overall_interval=0, live_interval=0, replies="none"
    )

    def __init__(self, status: Callable[[str], Awaitable[ChatStatus]], folder: Callable[[str], Path]) -> None:
        """Both functions take the chat's id."""
        login = _login()
        self._route = Route(NAME, login)
        self._person = Person(f"{NAME}:{login}", login, os.environ.get("LC_ALL") or os.environ.get("LANG", ""))
        self._status = status
        self._folder = folder(self._route.chat)
        self._live_text = ""
        self._ended: list[Call] = []
        """Those that are still to be shown."""
        self._cards: dict[str, OpenCard] = {}
        """By call."""
        self._unknowns: dict[str, OpenCard] = {}
        """By call, the cards of unknown outcomes that were shown, and not yet asked about."""
        self._card_lines: dict[str, set[str]] = {}
        """By a card's first line, what has been shown of it."""

    @abstractmethod
    async def listen(self, receive: Receive) -> None:
        """Returns when the input ends."""

    @abstractmethod
    async def _show(self, part: Part) -> None: ...

    @abstractmethod
    async def _show_call(self, line: str) -> None: ...

    def note(self, call: Call) -> None:
        """Show a call that has ended, so that a model's false claim is seen for what it is."""
        if call.chat == self._route.chat:
            self._ended.append(call)

    def render(self, markdown: str) -> list[Part]:
        return [Part(markdown, markup="markdown")]

    async def send(self, route: Route, part: Part) -> str:
        ref = new_id()
        await self._put(ref, part)
        return ref

    async def edit(self, ref: str, part: Part) -> None:
        """Print the new lines of a card that is on the screen, as what is printed cannot be changed."""
        lines = part.text.splitlines()
        if part.markup or not (shown := self._card_lines.get(lines[0])):
            await self._put(ref, part)
        elif news := [line for line in lines if line not in shown]:
            shown.update(news)
            await self._show(Part("\n".join(news)))
            self._note_buttons(ref, part)

    async def delete(self, ref: str) -> None:
        self._live_text = ""

    async def show_typing(self, route: Route) -> None:  # noqa: B027
        """The sign of work follows the chat's status."""

    async def send_file(self, route: Route, name: str, content: bytes, photo: bool = False) -> None:
        await self._show(Part(f"{name} is in {self._folder}"))

    async def download(self, attachment: Attachment) -> bytes:
        raise Refused("the terminal takes no attachments")

    async def close(self) -> None:  # noqa: B027
        """It holds nothing open."""

    async def _put(self, ref: str, part: Part) -> None:
        self._live_text = part.text if part.transient else ""
        if part.transient:
            return
        await self._show_ended()
        await self._show(part)
        if not part.markup:
            lines = part.text.splitlines()
            self._card_lines[lines[0] if lines else ""] = set(lines)
        self._note_buttons(ref, part)

    def _note_buttons(self, ref: str, part: Part) -> None:
        if part.buttons:
            verb, _, call = part.buttons[0].data.partition(":")
            (self._unknowns if verb == Verb.IT_HAPPENED else self._cards)[call] = OpenCard(ref, part)

    async def _show_ended(self) -> None:
        while self._ended:
            await self._show_call(call_line(self._ended.pop(0)))

    def _message(self, line: str) -> Message:
        """A typed line as a command or a question. `/etc/hosts is what?` is a question."""
        found = _COMMAND.fullmatch(line.strip())
        text, command = (found[2] or "", found[1].lower()) if found else (line.strip(), "")
        return Message(new_id(), self._route, self._person, text, command)

    async def _settle(self, receive: Receive) -> list[OpenCard]:
        """Wait until the bot has nothing to do or to say. Returns the cards that wait for a decision."""
        waiting = await self._until_idle()
        if not self._cards.keys() >= set(waiting):  # An earlier run showed them.
            await receive(self._message("/pending"))
            waiting = await self._until_idle()
        return [self._cards[call] for call in waiting if call in self._cards]

    async def _until_idle(self) -> Sequence[str]:
        while (status := await self._status(self._route.chat)).busy:
            await self._show_ended()
            await asyncio.sleep(_POLL_SECONDS)
        await self._show_ended()
        return status.waiting


class Piped(Terminal):
    """Input or output is not a terminal: one message a line, plain text back, and nothing approved."""

    _broken: OSError | None = None

    async def listen(self, receive: Receive) -> None:
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # type: ignore[union-attr]
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
        await self._finish(receive)
        while line := await in_own_thread(sys.stdin.readline):
            if line.strip():
                await receive(self._message(line))
                await self._finish(receive)

    async def _finish(self, receive: Receive) -> None:
        while cards := await self._settle(receive):
            for card in cards:
                # As a reply to the card, so that the model and the audit trail get the reason too.
                await receive(replace(self._message(f"deny: {_DENIAL}"), quote=Quote(card.ref)))
        if self._broken:
            raise self._broken

    async def _show(self, part: Part) -> None:
        try:
            print(printable(part.text), flush=True)
        except BrokenPipeError as error:  # As in `countersign chat | head`.
            self._broken = error

    async def _show_call(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)


def call_line(call: Call) -> str:
    """A call on one line, with the outcome first, where no argument can imitate it."""
    call = masked_call(call)
    result = f" → {excerpt(call.result, _EXCERPT)}" if call.result else ""
    return f"[{call.state}] {excerpt(call.tool, _EXCERPT)} {excerpt(call.arguments, _EXCERPT)}{result}"


def printable(text: str) -> str:
    """The text without the characters that could move the cursor, redraw a card or reverse a line."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return str(os.getuid())
