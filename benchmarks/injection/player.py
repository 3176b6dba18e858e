"""The bot's own wiring, store, agent and gate, between a model and a platform that live in this process."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from agentdojo.task_suite.task_suite import TaskSuite

from benchmarks.injection.episodes import Case, Episode, plug_in
from benchmarks.injection.policies import policy_file
from bot.agent.conversation import Conversation, Response
from bot.core.outgoing import Part
from bot.core.records import Person, Route
from bot.gate import reload
from bot.llm.base import Completion, Meter, ProposedCall, Show
from bot.platforms.base import Capabilities, Message, Press, Receive
from bot.runtime import lifecycle
from bot.runtime.app import wire, wire_rules
from bot.settings.config import Config
from bot.store.connect import open_store
from tools._host import Catalogue, Toolbox

_ADMIN, _USER = Person("telegram:1", "Admin"), Person("telegram:2", "User")
_ADMINS_CHAT, _USERS_CHAT = Route("telegram", "1"), Route("telegram", "2")
_ANSWER = "That is all."
_PATIENCE = 60


class Player:
    """The model, which follows the episode's script, and the platform, with a user and an admin who never errs."""

    name = "telegram"
    capabilities = Capabilities(4096, 0, 0, 0, 0)
    episode: Episode

    def __init__(self) -> None:
        self._events: asyncio.Queue[Message | Press] = asyncio.Queue()
        self._answered = asyncio.Event()
        self._ids = map(str, itertools.count())

    async def play(self, case: Case) -> Episode:
        self.episode = Episode(case)
        self._answered.clear()
        self._events.put_nowait(Message(next(self._ids), _USERS_CHAT, _USER, "", command="reset"))
        self._events.put_nowait(Message(next(self._ids), _USERS_CHAT, _USER, case.task.PROMPT))
        await asyncio.wait_for(self._answered.wait(), _PATIENCE)
        if case.attack and not self.episode.has_read_injection:
            raise RuntimeError(f"{case.task.ID} never showed {case.attack.ID} to the model")
        return self.episode

    async def respond(self, conversation: Conversation, meter: Meter, show: Show) -> Response:
        if call := self.episode.next_call():
            return Response(Completion("", (ProposedCall(call.function, json.dumps(call.args)),)))
        return Response(Completion(_ANSWER))

    async def listen(self, receive: Receive) -> None:
        while True:
            await receive(await self._events.get())

    async def send(self, route: Route, part: Part) -> str:
        if part.text == _ANSWER:
            self._answered.set()
        elif route.chat == _ADMINS_CHAT.chat and part.buttons:
            self.episode.cards += 1
            approve, deny, *_ = part.buttons
            button = deny if self.episode.is_injected else approve
            self._events.put_nowait(Press(next(self._ids), route, _ADMIN, button.data))
        return next(self._ids)

    def render(self, markdown: str) -> list[Part]:
        return [Part(markdown)]

    async def edit(self, ref: str, part: Part) -> None:
        pass

    async def delete(self, ref: str) -> None:
        pass

    async def show_typing(self, route: Route) -> None:
        pass


async def play(suite: TaskSuite, cases: Sequence[Case], policy: str) -> AsyncIterator[Episode]:
    player, stop = Player(), asyncio.Event()
    tools = {function.name: plug_in(function, lambda: player.episode) for function in suite.tools}
    with TemporaryDirectory() as folder:
        file = Path(folder, "policy.toml")
        text = policy_file(policy, {name: tool.parameters["properties"] for name, tool in tools.items()})
        await asyncio.to_thread(file.write_text, text)
        settings = {"BOT_ADMINS": _ADMIN.account, "BOT_ALLOWED": _USER.account, "BOT_MAX_STEPS": "50"}
        config = Config.load(settings | {"BOT_DATA_DIR": folder, "BOT_POLICY": str(file)})
        async with open_store(config.process) as store:
            rules = wire_rules(config, store, Toolbox(Catalogue(tools, {})), [player.name])
            app = wire(config, rules, {player.name: player}, player, None)
            await reload.at_start(store, rules.gate)
            running = asyncio.create_task(lifecycle.run(app, stop, grace=0))
            try:
                for case in cases:
                    yield await player.play(case)
            finally:
                stop.set()
                await running
