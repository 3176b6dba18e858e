"""Input or output is not a terminal: one message a line, plain text back, and nothing approved."""

import sys
from dataclasses import replace

from bot.core.outgoing import Part
from bot.platforms.base import Quote, Receive
from bot.platforms.terminal.base import Terminal, printable
from tools._host import in_own_thread

_REASON = "Piped input approves nothing. To decide, run `countersign chat` in a terminal."


class Piped(Terminal):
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
                await receive(replace(self._message(_REASON), quote=Quote(card.ref)))
        if self._broken:
            raise self._broken

    async def _show(self, part: Part) -> None:
        try:
            print(printable(part.text), flush=True)
        except BrokenPipeError as error:  # As in `countersign chat | head`.
            self._broken = error
