"""A person at a terminal. The prompt stays open while the bot works, with the live message as part of it."""

import asyncio
import contextlib
import logging
import sys
import textwrap
import time
from collections.abc import Iterator
from functools import cached_property

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.patch_stdout import StdoutProxy
from prompt_toolkit.validation import Validator
from rich.console import Console
from rich.text import Text

from bot.core.outgoing import Button, Part
from bot.core.records import new_id
from bot.platforms.base import Press, Receive
from bot.platforms.terminal.base import OpenCard, Terminal, printable
from bot.platforms.terminal.rendering import drawn

_HINT = "/help lists the commands. Ctrl-C stops an answer, and Ctrl-D leaves."
_YES, _NO = ("y", "yes"), ("", "n", "no")
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_LIVE_LINES = 8


class _Stop(Exception):
    """Ctrl-C. A KeyboardInterrupt would end the event loop."""


class Interactive(Terminal):
    _busy_since: float | None = None

    @cached_property
    def _console(self) -> Console:
        return Console(highlight=False)

    @cached_property
    def _session(self) -> PromptSession[str]:
        # Erased, or the live message would stay on the screen with the line.
        return PromptSession(self._prompt, erase_when_done=True, interrupt_exception=_Stop)

    async def listen(self, receive: Receive) -> None:
        self._console.print(Text(_HINT, "dim"), end="\n\n")
        with _logs_above_prompt(), contextlib.suppress(EOFError):
            while True:
                try:
                    await self._converse(receive)
                except _Stop:
                    if not self._session.default_buffer.text:
                        await self._stop(receive)

    async def _converse(self, receive: Receive) -> None:
        """Take one line, or the decisions on the cards that come before it."""
        watching = asyncio.create_task(self._watch(receive))
        try:
            line = await self._session.prompt_async()
        finally:
            watching.cancel()
        if line.strip():
            self._console.print(Text(f"> {printable(line)}", "bold"))
            await receive(self._message(line))
        elif watching.done():
            for card in watching.result():
                await self._decide(card, receive)
            while self._unknowns:
                await self._resolve(self._unknowns.popitem()[1], receive)

    async def _watch(self, receive: Receive) -> list[OpenCard]:
        """Animates the prompt while the bot works, and ends it if cards then wait."""
        app = self._session.app
        settling = asyncio.create_task(self._settle(receive))
        began = self._busy_since or time.monotonic()
        try:
            while not (await asyncio.wait([settling], timeout=0.1))[0]:
                self._busy_since = began
                app.invalidate()
        finally:
            settling.cancel()
        self._busy_since = None
        app.invalidate()
        cards = settling.result()
        if cards or self._unknowns:
            # A line that is half typed must not run on into the answer.
            while app.current_buffer.text or not app.is_running:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            if not app.is_done:
                app.exit(result="")
        return cards

    async def _decide(self, card: OpenCard, receive: Receive) -> None:
        approve, deny, *_ = card.part.buttons
        answer = await _ask(card, f"{approve.label}? [y/N]")
        await self._press(approve if answer in _YES else deny, receive)

    async def _resolve(self, card: OpenCard, receive: Receive) -> None:
        happened, did_not = card.part.buttons
        if answer := await _ask(card, f"{happened.label}? [y/n, or Enter to leave it open]"):
            await self._press(happened if answer in _YES else did_not, receive)

    async def _press(self, button: Button, receive: Receive) -> None:
        words = await receive(Press(new_id(), self._route, self._person, button.data))
        if isinstance(words, str):
            await self._show(Part(words))

    async def _stop(self, receive: Receive) -> None:
        status = await self._status(self._route.chat)
        if status.busy or status.waiting:
            await receive(self._message("/stop"))
        else:
            self._console.print(Text(_HINT, "dim"))

    async def _show(self, part: Part) -> None:
        async with in_terminal():
            self._console.print(drawn(part, self._console.width))
            self._console.print()

    async def _show_call(self, line: str) -> None:
        async with in_terminal():
            self._console.print(Text(line, "dim"))

    def _prompt(self) -> StyleAndTextTuples:
        if self._busy_since is None:
            return [("bold", "> ")]
        seconds = time.monotonic() - self._busy_since
        width = self._console.width - 1
        tail = printable(self._live_text[-_LIVE_LINES * width :])
        lines = [row for line in tail.splitlines() for row in textwrap.wrap(line, width)][-_LIVE_LINES:]
        lines.append(f"{_SPINNER[int(seconds * 10) % len(_SPINNER)]} Working, {seconds:.0f} s")
        return [("ansibrightblack", "\n".join(lines) + "\n"), ("bold", "> ")]


async def _ask(card: OpenCard, question: str) -> str:
    """Ask a question about a card. Returns a yes or a no in lower case, or "" for Enter alone."""
    prompt = f"{printable(card.part.text.splitlines()[0])}. {question} "
    known = Validator.from_callable(
        lambda text: text.strip().lower() in _YES + _NO, "Type y or n.", move_cursor_to_end=True
    )
    session: PromptSession[str] = PromptSession(
        [("bold", prompt)], validator=known, validate_while_typing=False, interrupt_exception=_Stop
    )
    clear_typeahead(session.input)  # What was typed before the question does not answer it.
    return (await session.prompt_async()).strip().lower()


@contextlib.contextmanager
def _logs_above_prompt() -> Iterator[None]:
    handlers = [handler for handler in logging.root.handlers if getattr(handler, "stream", None) is sys.stderr]
    with StdoutProxy() as proxy, contextlib.ExitStack() as stack:
        for handler in handlers if sys.stderr.isatty() else ():
            if isinstance(handler, logging.StreamHandler):
                stack.callback(handler.setStream, handler.setStream(proxy))
        yield
