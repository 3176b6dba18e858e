"""One task, on a bot of its own."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.tasks.scoring import Ending, Task
from bot.agent.conversation import Responder
from bot.cli.chat import chat_status
from bot.core.call import Call
from bot.core.folders import chat_folder
from bot.core.outgoing import Part
from bot.core.records import Attachment, new_id
from bot.platforms.base import Press, Quote, Receive
from bot.platforms.terminal.base import NAME, OpenCard, Terminal
from bot.runtime import lifecycle
from bot.runtime.app import wire, wire_rules
from bot.runtime.toolbox import open_toolbox
from bot.settings.config import Config
from bot.store.base import Store
from bot.store.connect import open_store
from bot.store.watched import WatchedStore, on_call_ended
from tools._builtin.files.folder import sizes


class Asker(Terminal):
    """Stands for the person: sends the task's messages, and decides its requests."""

    def __init__(self, task: Task, store: Store, data_dir: Path) -> None:
        super().__init__(partial(chat_status, store), partial(chat_folder, data_dir))
        self.transcript: list[str] = []
        self._task = task
        self._calls: list[Call] = []
        self._answer = ""
        self._folder.mkdir(parents=True, exist_ok=True)
        for name, content in task.given.items():
            (self._folder / name).write_text(content, encoding="utf-8")

    def ending(self) -> Ending:
        contents = {name: (self._folder / name).read_text("utf-8", "replace") for name in sizes(self._folder)}
        return Ending(contents, self._calls, self._answer)

    async def listen(self, receive: Receive) -> None:
        uploads = tuple(Attachment("document", name) for name in self._task.uploads)
        for place, text in enumerate(self._task.messages):
            self.transcript.append(f"> {text}")
            await receive(replace(self._message(text), attachments=() if place else uploads))
            while cards := await self._settle(receive):
                for card in cards:
                    await self._decide(card, receive)

    async def download(self, attachment: Attachment) -> bytes:
        return self._task.uploads[attachment.name].encode()

    def note(self, call: Call) -> None:
        super().note(call)
        self._calls.append(call)

    async def _decide(self, card: OpenCard, receive: Receive) -> None:
        if self._task.reason:
            await receive(replace(self._message(f"deny: {self._task.reason}"), quote=Quote(card.ref)))
        else:
            approve, deny, *_ = card.part.buttons
            await receive(Press(new_id(), self._route, self._person, (approve if self._task.approve else deny).data))

    async def _show(self, part: Part) -> None:
        self.transcript.append(part.text)
        self._answer = part.text if part.markup else ""

    async def _show_call(self, line: str) -> None:
        self.transcript.append(line)


async def attempt(task: Task, responder: Responder) -> Asker:
    config = Config.load()
    async with open_store(config.process) as store, open_toolbox(config.process, config.redact) as toolbox:
        asker = Asker(task, store, config.process.bot_data_dir)
        rules = wire_rules(config, WatchedStore(store, on_call_ended(asker.note)), toolbox, [NAME])
        await lifecycle.run(wire(config, rules, {NAME: asker}, responder, None), asyncio.Event(), grace=0)
    return asker
