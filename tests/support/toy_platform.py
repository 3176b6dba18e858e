"""A third platform, all in this file. Its users are `toy:ann`, and its groups are `toy:room-7`."""

import asyncio
import itertools
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import ClassVar

from pydantic import Field

from bot.core.outgoing import Part
from bot.core.records import Person, Route
from bot.platforms.base import Capabilities, Finding, Message, Press, Refused
from bot.platforms.description import Description, Ids, Pairing
from tools._host import Settings

TOKEN = "the-token-of-the-toy-1234"


@dataclass
class Server:
    """What the platform's own servers would hold."""

    events: asyncio.Queue = field(default_factory=asyncio.Queue)
    messages: dict = field(default_factory=dict)
    """The room and the part of each message that the bot has sent, by its reference."""
    numbers: itertools.count = field(default_factory=itertools.count)

    def say(self, user, text):
        self.events.put_nowait(Message(str(next(self.numbers)), Route("toy", user), Person(f"toy:{user}", user), text))

    def press(self, user, room, button):
        route = Route("toy", room, private=room == user)
        self.events.put_nowait(Press(str(next(self.numbers)), route, Person(f"toy:{user}", user), button.data))

    def shown(self, room):
        return [part for where, part in self.messages.values() if where == room]


class Toy:
    name = "toy"
    capabilities = Capabilities(text=4000, private_interval=0, group_interval=0, overall_interval=0, live_interval=0)

    def __init__(self, server):
        self._server = server

    async def listen(self, receive):
        while True:
            await receive(await self._server.events.get())

    def render(self, markdown):
        return [Part(markdown)]

    async def send(self, route, part):
        ref = str(next(self._server.numbers))
        self._server.messages[ref] = (route.room, part)
        return ref

    async def edit(self, ref, part):
        room, _ = self._server.messages[ref]
        self._server.messages[ref] = (room, part)

    async def delete(self, ref):
        del self._server.messages[ref]

    async def show_typing(self, route):
        pass

    async def send_file(self, route, name, content, photo=False):
        raise Refused("The toy has no files")

    async def download(self, attachment):
        raise Refused("The toy has no files")

    async def close(self):
        pass


class ToySettings(Settings):
    toy_token: str = Field("", repr=False)
    toy_url: str = ""


class ToyDescription(Description):
    name = "toy"
    ids = Ids(
        user="[a-z]+", group="room-[0-9]+", example_user="ann", example_group="room-7", where_to_find="It is your name."
    )
    settings_type = ToySettings
    tokens: ClassVar = {"TOY_TOKEN": "Toy token"}
    where_to_get_tokens = "For the toy, look in its box."
    url_setting = "TOY_URL"
    server: ClassVar[Server]

    def adapter(self, commands, menus, public_url):
        return Toy(self.server)

    async def check(self, recipients):
        if self.settings.toy_token != TOKEN:
            return [Finding("failure", "TOY_TOKEN: the toy rejects it")]
        return [Finding("ok", f"The toy reaches {who} ({setting})") for who, setting in recipients.items()]

    @asynccontextmanager
    async def pair(self, code):
        async def sender():
            message = await self.server.events.get()
            return message.sender if message.text == code else None

        yield Pairing(f"Tell the toy {code}", sender)
