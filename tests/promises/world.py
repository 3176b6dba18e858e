"""The bot's real wiring, store, runner and sweep on a simulated loop, and the things that people do to it."""

import asyncio
import contextlib
import functools
import itertools
import json
import logging
import logging.handlers
import sqlite3
from unittest import mock

from bot.core.records import Person, Route
from bot.platforms.base import DirectoryChange, Message, Press, Quote
from bot.runtime import lifecycle
from bot.runtime.app import wire, wire_rules
from bot.settings.config import Config
from bot.store.base import Store
from bot.store.sqlite import SqliteStore
from tests.promises.machinery import Connection, Database, SimulatedLoop
from tests.promises.outside import TOOL_TIMEOUT, Model, Platform, Sent, call_of, make_tools
from tools._host import Catalogue, Toolbox

ANN, ANNS_PHONE, BOB, MEMBER, OTHER_MEMBER, STRANGER = (f"telegram:{number}" for number in (1, 2, 3, 101, 102, 999))
ADMINS = {ANN: "Ann", ANNS_PHONE: "Ann", BOB: "Bob"}
GROUP = "telegram:-1"
PROGRAM, OTHER_PROGRAM = "api:deploy", "api:agent"
APPROVAL_TIMEOUT = 100_000
_TOOLS = make_tools(lambda: World.current)


class _CurrentStore(Store):
    async def transact(self, work):
        return await World.current.store.transact(work)


def _config(folder, self_approval, policy):
    settings = {
        "TELEGRAM_BOT_TOKEN": "1:simulated",
        "BOT_API_KEYS": f"{PROGRAM}:{'1' * 24},{OTHER_PROGRAM}:{'2' * 24}",
        "BOT_LISTEN": "127.0.0.1:1",  # Keys need it. Nothing listens in the simulation.
        "BOT_ADMINS": f"{ANN}+{ANNS_PHONE},{BOB}",
        "BOT_ALLOWED": f"{MEMBER},{OTHER_MEMBER}",
        "BOT_APPROVAL_TIMEOUT": str(APPROVAL_TIMEOUT),
        "BOT_SELF_APPROVAL": str(self_approval),
        "BOT_DATA_DIR": str(folder),
        "BOT_POLICY": str(policy),
    }
    return Config.load(settings)


@functools.cache
def _rules(folder, self_approval, policy):
    """They hold no state, and making their tools anew at each start would take a third of the time."""
    config = _config(folder, self_approval, policy)
    return config, wire_rules(config, _CurrentStore(), Toolbox(Catalogue(_TOOLS, {})), ["telegram"])


def route(chat):
    return Route("telegram", chat.partition(":")[2], private=chat != GROUP)


class World:
    current = None

    def __init__(self, folder, model_latency=0.01, platform_latency=0.01, self_approval=True, policy="", slack=None):
        """The file at `policy` comes into force with the first /reload."""
        World.current = self
        self.self_approval = self_approval
        self.database = Database()
        self.platform = Platform(self, platform_latency)
        self._platforms = {"telegram": self.platform} | ({"slack": slack} if slack else {})
        self.model = Model(self, model_latency)
        self.sent, self.questions, self.runs = [], {}, []
        self.ledger = {}
        """What the bank paid, by call."""
        self.lives = 0
        self.errors = logging.handlers.BufferingHandler(1000)
        self.errors.setLevel(logging.ERROR)
        logging.getLogger("bot").addHandler(self.errors)
        self._config, self._rules = _rules(folder, self_approval, policy)
        self._no_threads = mock.patch("bot.gate.validation.in_own_thread", asyncio.to_thread)
        self._no_threads.start()
        self._ids, self._born = itertools.count(), 1.8e9
        self._start()
        self.run(0.1)
        self.database.on_death = self._die

    def close(self):
        self._die()
        self._loop.abandon()
        self.database.close()
        self._no_threads.stop()
        logging.getLogger("bot").removeHandler(self.errors)

    def now(self):
        return self._born + self._loop.time()

    def audit(self, call):
        return list(self.database.execute("SELECT event, actor FROM audit WHERE call = ? ORDER BY id", [call]))

    def open_unknowns(self, call):
        """The tool and arguments of each call whose outcome was unknown and unresolved when this one last started."""
        rows = self.database.execute(
            "WITH earlier AS (SELECT * FROM audit"
            " WHERE id < (SELECT MAX(id) FROM audit WHERE call = ? AND event = 'started'))"
            " SELECT tool, detail FROM earlier WHERE event = 'requested' AND call IN"
            " (SELECT call FROM earlier WHERE event = 'unknown'"
            " EXCEPT SELECT call FROM earlier WHERE event = 'resolved')",
            [call],
        )
        return [(tool, json.loads(detail)["arguments"]) for tool, detail in rows]

    async def unless_dead(self):
        await self._connection.unless_dead()

    async def arrival(self):
        await self._arrived.wait()
        self._arrived.clear()

    # What people do

    def ask(self, account, chat, *rounds):
        question = f"question{next(self._ids)}x"
        self.questions[question] = self._send(self._message(account, chat, question), rounds=rounds)
        return question

    def command(self, account, chat, name):
        self._send(self._message(account, chat, "", command=name))

    def press(self, account, card, verb):
        """Whether or not the card has such a button: a client can send any data."""
        self.press_data(account, card.chat, f"{verb}:{call_of(card)}")

    def press_data(self, account, chat, data):
        self._send(Press(str(next(self._ids)), route(chat), Person(account, "Somebody"), data))

    def reply(self, account, card):
        """If it is not taken as a denial, it is a question like any other."""
        question = f"question{next(self._ids)}x"
        known = self.database.execute("SELECT 1 FROM cards WHERE ref = ?", [card.ref]).fetchone()
        message = self._message(account, card.chat, f"Deny: {question}", quote=Quote(card.ref))
        self.questions[question] = self._send(message, denies=call_of(card) if known else "")

    def edit(self, account, card, pairs):
        """If it is not taken as an edit, it is a question like any other."""
        question = f"question{next(self._ids)}x"
        message = self._message(account, card.chat, f"edit {pairs}", quote=Quote(card.ref, text=question))
        self.questions[question] = self._send(message)

    def answer(self, account, shown, text):
        self._send(self._message(account, shown.chat, text, quote=Quote(shown.ref)))

    def announce(self, subject, deactivated=False):
        self._send(DirectoryChange(str(next(self._ids)), subject, deactivated))

    def redeliver(self, sent):
        self.platform.queue.append(Sent(sent.event))
        self._arrived.set()

    def begin(self, exchange):
        """What a program has the bot do, with `requests`."""
        return self._loop.create_task(exchange)

    # What happens to the bot

    def fail(self, fault, commits_from_now):
        self.database.faults[self.database.commits + commits_from_now] = fault

    def run(self, seconds, commits=None):
        """Let time pass, but for no more than so many commits. A bot that dies is started again."""
        end, last = self.now() + seconds, self.database.commits + (commits or 10**9)
        self.database.on_commit = lambda: self.database.commits >= last and self._loop.stop()
        while self.now() < end - 1e-4 and self.database.commits < last:
            self._loop.run_for(end - self.now())
            if self._process.done():
                self._process.result()
            if self._connection.dead:
                self.crash()

    def run_until_quiet(self):
        """Quiet is longer without a commit than any step or pause takes."""
        for _ in range(1000):
            before = self.database.commits
            self.run(TOOL_TIMEOUT + 1)
            if self.database.commits == before:
                return
        raise AssertionError("the bot never comes to rest")

    def skip(self, seconds):
        """Time passes at once. A bot that has run since its last crash has run all through it."""
        self._born += seconds
        if self._loop.time():
            self.database.execute("INSERT OR REPLACE INTO heartbeats VALUES ('telegram', ?)", [self.now()])

    def restore(self, backup):
        self.crash()
        # Not into the connection itself: SQLite 3.40 then crashes if that has used a table-valued function before.
        with contextlib.closing(sqlite3.connect(":memory:")) as copy:
            copy.deserialize(backup)
            copy.backup(self.database)
        self.database.execute("INSERT INTO copied VALUES (NULL)")

    async def start_and_fail(self, policy):
        """A second process gets as far with this policy file as one does whose port is taken."""
        store = SqliteStore(self.database, Connection().call)
        store.clock = self.now
        parts = {"open_toolbox": Toolbox(Catalogue(_TOOLS, {})), "open_responder": self.model}
        opened = {name: mock.Mock(return_value=contextlib.nullcontext(part)) for name, part in parts.items()}
        config = _config(self._config.process.bot_data_dir, self.self_approval, policy)
        with mock.patch.multiple(lifecycle, **opened):
            async with lifecycle.open_app(config, store, {"telegram": self.platform}, stores_policy=True):
                pass

    def terminate(self):
        self._stop.set()

    def crash(self):
        self._die()
        self._born = self.now()
        self._loop.abandon()
        self._start()

    def _die(self):
        self._connection.dead = True
        if self._loop.is_running():
            self._loop.stop()

    def _start(self):
        self.lives += 1
        self._loop, self._connection = SimulatedLoop(), Connection()
        self._stop, self._arrived = asyncio.Event(), asyncio.Event()
        self._process = self._loop.create_task(self._serve())
        self._process.add_done_callback(lambda _: self._die())

    async def _serve(self):
        app = wire(self._config, self._rules, self._platforms, self.model, None)
        self.store = SqliteStore(self.database, self._connection.call)
        self.store.clock = app.store.clock = self.now
        self.requests = app.requests
        self.store.wake = lambda job: app.store.wake(job)
        await lifecycle.run(app, self._stop, grace=TOOL_TIMEOUT - 0.5)

    def _message(self, account, chat, text, **more):
        return Message(str(next(self._ids)), route(chat), Person(account, "Somebody"), text, **more)

    def _send(self, event, **more):
        self.sent.append(Sent(event, **more))
        self.platform.queue.append(self.sent[-1])
        self._arrived.set()
        return self.sent[-1]
