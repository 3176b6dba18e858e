"""What the simulated bot talks to: a platform, a model and tools. They keep records, and outlive its crashes."""

import asyncio
import itertools
import json
import re
from dataclasses import dataclass, field

from bot.agent.conversation import Response
from bot.core.outgoing import Part
from bot.llm.base import Completion, Failure, ModelError, ProposedCall
from bot.platforms.base import Capabilities, Refused
from bot.platforms.directory import Profile
from bot.store.base import StoreUnavailable
from tools import Context, ToolError, tool
from tools._host import built

TOOL_TIMEOUT = 3
ENDINGS = ("at once", "at once", "slowly", "slowly", "hangs", "raises", "declines", "loses its connection")
WIRE_ENDINGS = ("at once", "declines", "hangs, at once", "raises, declines", "raises", "loses its connection, slowly")
"""How each try of an idempotent payment ends. The last goes for all further ones."""
LARGE = 1000
"""From this amount on, a payment needs two admins."""


@dataclass
class Shown:
    """A message from the bot."""

    ref: str
    chat: str
    first: Part
    now: Part | None
    at: float
    life: int


@dataclass(eq=False)
class Sent:
    """An event from a person."""

    event: object
    first_offered: float | None = None
    confirmed: bool = False
    rounds: tuple = ()
    """For a question: the calls that the model makes before it answers, or "fail"."""
    denies: str = ""
    """For a reply to a card: its call."""


class Platform:
    name = "telegram"
    capabilities = Capabilities(4096, 0, 0, 0, 0)

    def __init__(self, world, latency):
        self.shown = {}
        self.queue = []
        self._world, self._latency, self._refs = world, latency, itertools.count()

    async def listen(self, receive):
        """As Telegram does: in order, and each event again until it is confirmed."""
        while True:
            if not self.queue:
                await self._world.arrival()
                continue
            sent = self.queue[0]
            sent.first_offered = sent.first_offered or self._world.now()
            try:
                await receive(sent.event)
            except StoreUnavailable:
                await asyncio.sleep(0.5)
            else:
                self.queue.pop(0).confirmed = True

    def render(self, markdown):
        return [Part(markdown)]

    async def send(self, route, part):
        await self._world.unless_dead()
        ref = f"m{next(self._refs)}"
        self.shown[ref] = Shown(ref, route.chat, part, part, self._world.now(), self._world.lives)
        await asyncio.sleep(self._latency)
        return ref

    async def edit(self, ref, part):
        await self._world.unless_dead()
        if self.shown[ref].now is None:
            raise Refused("no such message")
        self.shown[ref].now = part
        await asyncio.sleep(self._latency)

    async def delete(self, ref):
        await self.edit(ref, None)

    async def show_typing(self, route):
        pass

    async def close(self):
        pass

    def texts(self, chat):
        return [shown.now.text for shown in self.shown.values() if shown.chat == chat and shown.now]

    def cards(self):
        return [shown for shown in self.shown.values() if shown.first.buttons and "Asked by" in shown.first.text]


def call_of(card):
    return card.first.buttons[0].data.partition(":")[2]


def questions_in(text):
    return re.findall(r"question\d+x", text)


def answer_to(question):
    return question.replace("question", "answer")


class Workspace:
    """Slack, as far as it says who is in a user group and who is deactivated. Nobody chats there."""

    name = "slack"
    capabilities = Platform.capabilities

    def __init__(self):
        self.directory = self
        self.group, self.leavers = set(), set()

    async def listen(self, receive):
        await asyncio.Event().wait()

    async def members(self, group):
        members = frozenset(self.group)
        await asyncio.sleep(0.05)
        return members

    async def profiles(self, accounts):
        answers = {account: Profile("", account in self.leavers) for account in accounts}
        await asyncio.sleep(0.05)
        yield answers


class Model:
    def __init__(self, world, latency):
        self.conversations = []
        self._world, self._latency = world, latency

    async def respond(self, conversation, meter, show):
        await self._world.unless_dead()
        self.conversations.append(conversation)
        exchange = conversation.exchanges[-1]
        question = questions_in(exchange.question.text)[-1]
        rounds = self._world.questions[question].rounds[len(exchange.replies) :]
        show(lambda: "Let me see")
        await asyncio.sleep(self._latency)
        if not rounds:
            return Response(Completion(answer_to(question)))
        if rounds[0] == "fail":
            raise ModelError(Failure.UNAVAILABLE)
        calls = (ProposedCall(name, json.dumps({"question": question} | arguments)) for name, arguments in rounds[0])
        return Response(Completion("", tuple(calls)))


@dataclass
class Run:
    """A payment's start, and what was true at that moment."""

    call: str
    arguments: dict
    offered: list = field(repr=False)
    audit: list = field(repr=False)
    tool: str
    at: float
    open_unknowns: list = field(repr=False)


def make_tools(world):
    """`world` is a function, as making tools is too slow to do for each example."""

    async def end(how):
        await asyncio.sleep({"slowly": 2, "hangs": 10 * TOOL_TIMEOUT}.get(how, 0))
        errors = {"raises": RuntimeError, "declines": ToolError, "loses its connection": ConnectionError}
        if how in errors:
            raise errors[how](how)
        return "fine"

    async def reach_bank(name, arguments, how, call):
        now = world()
        await now.unless_dead()
        offered = [sent for sent in now.sent if sent.first_offered]
        now.runs.append(Run(call, arguments, offered, now.audit(call), name, now.now(), now.open_unknowns(call)))
        if how not in ("declines", "loses its connection"):
            now.ledger[call] = arguments["amount"]
        return await end(how)

    @tool(approval=lambda amount: 2 if amount >= LARGE else 1, timeout=TOOL_TIMEOUT)
    async def pay(question: str, amount: int, how: str, context: Context) -> str:
        """Pay."""
        return await reach_bank("pay", {"question": question, "amount": amount, "how": how}, how, context.call_id)

    @tool(approval=True, idempotent=True, timeout=TOOL_TIMEOUT)
    async def wire(question: str, amount: int, how: str, context: Context) -> str:
        """Pay, with a key."""
        endings, earlier = how.split(", "), sum(run.call == context.call_id for run in world().runs)
        arguments = {"question": question, "amount": amount, "how": how}
        return await reach_bank("wire", arguments, endings[min(earlier, len(endings) - 1)], context.call_id)

    @tool(repeatable=True, timeout=TOOL_TIMEOUT)
    async def look_up(question: str, how: str) -> str:
        """Look up."""
        return await end(how)

    return {"pay": built(pay), "wire": built(wire), "look_up": built(look_up)}
