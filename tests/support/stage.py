"""The real bot between loopback Telegram, Slack and model servers, run in this process or as a command."""

import asyncio
import contextlib
import os
import sys
from pathlib import Path

from bot.cli.serve import serve
from bot.core.settings.process import ProcessSettings
from bot.settings.config import Config
from bot.store.audit_reading import walk_chain
from bot.store.connect import open_store
from tests.support import fake_model, fake_slack, fake_telegram
from tests.support.fake_model import content
from tests.support.loopback import PATIENCE, hosting

ADMIN, SECOND_ADMIN, USER, OTHER_USER, STRANGER, GROUP = 1, 2, 101, 102, 999, -1001
SLACK_ADMIN, SLACK_USER = "UADMIN", "UUSER"
TWO_ADMINS = f"telegram:{ADMIN},telegram:{SECOND_ADMIN}"
SECRETS = (fake_telegram.TOKEN.partition(":")[2], fake_slack.BOT_TOKEN, fake_slack.APP_TOKEN, fake_model.API_KEY)
PLUGINS = Path(__file__).with_name("plugins")
COMMAND = (sys.executable, "-m", "bot")


def pay(payee, **more):
    return "ledger_pay", {"payee": payee, "amount": 4200} | more


def lookup(key, seconds=0):
    return "slow_lookup", {"key": key, "seconds": seconds}


class Stage:
    def __init__(self, folder):
        self.folder = folder
        self.telegram = fake_telegram.FakeTelegram()
        self.slack = fake_slack.FakeSlack()
        self.model = fake_model.FakeModel()
        self.env = {}
        self.url = ""
        self.time_ahead = 0
        """Seconds by which the store's clock is ahead, for a bot in this process."""
        self._stop = asyncio.Event()
        self._running = None

    @contextlib.asynccontextmanager
    async def serving(self):
        async with hosting(self.model.routes() + self.slack.routes() + self.telegram.routes()) as url:
            self.url = self.slack.url = url
            self._set_defaults()
            try:
                yield self
            finally:
                await self.stop()

    def _set_defaults(self):
        services = ("OPEN_METEO", "OPEN_METEO_GEOCODING", "EXCHANGE_RATE", "SERPAPI", "PHOTON", "AMAP", "TELEGRAM_API")
        self.env |= {f"{service}_URL": self.url for service in services} | {
            "SLACK_API_URL": f"{self.url}/api/",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": fake_model.API_KEY,
            "BOT_MODEL": "scripted",
            "TELEGRAM_BOT_TOKEN": fake_telegram.TOKEN,
            "BOT_ADMINS": f"telegram:{ADMIN}",
            "BOT_ALLOWED": f"telegram:{USER},telegram:{OTHER_USER}",
            "BOT_DATA_DIR": str(self.folder / "data"),
            "BOT_TOOLS_DIR": str(PLUGINS),
            "BOT_SHUTDOWN_GRACE": "0",
            "LEDGER_FILE": str(self.folder / "ledger"),
        }

    def add_slack(self):
        self.env |= {"SLACK_BOT_TOKEN": fake_slack.BOT_TOKEN, "SLACK_APP_TOKEN": fake_slack.APP_TOKEN}
        self.env["BOT_ADMINS"] += f",slack:{SLACK_ADMIN}"
        self.env["BOT_ALLOWED"] += f",slack:{SLACK_USER}"

    def add_tools(self, source):
        """Use this file of tools in place of the ledger."""
        folder = self.folder / f"tools{len(list(self.folder.glob('tools*')))}"
        folder.mkdir()
        (folder / "extra.py").write_text(f"from tools import Context, ToolError, tool\n{source}", encoding="utf-8")
        self.env["BOT_TOOLS_DIR"] = str(folder)

    async def start(self, **settings):
        self.env |= settings
        os.environ.update(self.env)  # The tools read their own settings. The fixture restores the environment.
        polls, self._stop = self.telegram.polls, asyncio.Event()
        self._running = asyncio.create_task(serve(Config.load(self.env), self._stop))
        if self.env["TELEGRAM_BOT_TOKEN"]:
            await self.until(lambda: self.telegram.polls > polls or self.telegram.webhook, "the first poll")
        await self.until(lambda: self.slack.sockets or "SLACK_APP_TOKEN" not in self.env, "a Socket Mode connection")

    async def stop(self):
        """With the default grace of 0, whatever is running is cut off as in a crash."""
        running, self._running = self._running, None
        if running:
            self._stop.set()
            await running

    async def restart(self, **settings):
        await self.stop()
        await self.start(**settings)

    def command_environment(self):
        """The stage's settings, and none of the developer's."""
        inherited = {name: value for name, value in os.environ.items() if name in ("PATH", "SSL_CERT_FILE")}
        return inherited | {"HOME": str(self.folder)} | self.env

    async def spawn(self, *arguments, **options):
        environment = self.command_environment()
        return await asyncio.create_subprocess_exec(*COMMAND, *arguments, env=environment, cwd=self.folder, **options)

    async def run(self, *arguments, typed=""):
        """Run the command to its end. Returns its exit status and all that it printed."""
        pipe = asyncio.subprocess.PIPE
        process = await self.spawn(*arguments, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.STDOUT)
        try:
            output, _ = await asyncio.wait_for(process.communicate(typed.encode()), 60)
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
        assert not any(secret in output.decode() for secret in SECRETS)
        return await process.wait(), output.decode()

    async def until(self, found, what="it", seconds=PATIENCE):
        deadline = asyncio.get_running_loop().time() + seconds
        while not (result := found()):
            if self._running and self._running.done():
                await self.stop()  # Raises what ended it.
            if asyncio.get_running_loop().time() > deadline:
                shown = [m.text[-200:] for m in [*self.telegram.messages.values(), *self.slack.messages.values()]]
                raise AssertionError(f"waited in vain for {what}\nfaults: {self.faults()}\nshown: {shown[-8:]}")
            await asyncio.sleep(0.005)
        return result

    def shown(self, chat):
        return (self.telegram if isinstance(chat, int) else self.slack).text(chat)

    async def sees(self, chat, words, times=1):
        await self.until(lambda: self.shown(chat).count(words) >= times, f"{words!r} in chat {chat}")

    async def ask(self, *rounds, user=USER, words="", **script):
        """One whole exchange in a private Telegram chat. All that was queued there before it is done by its end."""
        question = self.model.question(*rounds, **script)
        self.telegram.say(user, f"{question.text} {words}".strip())
        await self.sees(user, question.answer)
        return question

    async def call(self, name, user=USER, **arguments):
        """Have the model call one tool. Returns what the model was told."""
        return self.results(await self.ask([(name, arguments)], user=user))[-1]

    def results(self, question):
        """The tool messages that follow this question in the newest request that has it."""
        messages = self.model.about(question)[-1]["messages"]
        start = max(i for i, m in enumerate(messages) if m["role"] == "user" and question.text in content(m))
        return [content(m) for m in messages[start:] if m["role"] == "tool"]

    async def request(self, call, word, user=USER, admin=ADMIN):
        """Have the model ask for a dangerous call. Returns the card in the admin's chat, found by a word on it."""
        question = self.model.question([call])
        self.telegram.say(user, question.text)
        return question, await self.card(word, admin)

    async def card(self, word, chat=ADMIN):
        platform = self.telegram if isinstance(chat, int) else self.slack
        return await self.until(lambda: platform.card(word, chat), f"a card that shows {word} in {chat}")

    async def with_button(self, chat, label):
        """The first message in a Telegram chat that has this button, once there is one."""
        return await self.until(lambda: next((m for m in self.telegram.seen(chat) if m.button(label)), None), label)

    async def reply_to_card(self, user, card, text):
        """Waits, as a person would, until the bot has noted which message the card is."""
        await self.ask(user=card.chat)
        self.telegram.reply(user, card, text)

    async def press(self, user, card, label=None, data=None):
        """Press a Telegram button. Returns the words that the presser is shown."""
        answers = len(self._press_answers())
        self.telegram.press(user, card, data or card.button(label))
        await self.until(lambda: len(self._press_answers()) > answers, "the press to be answered")
        return self._press_answers()[answers]

    async def whole_chain(self):
        """How many entries the audit trail has. Fails unless all their hashes are right."""
        async with open_store(ProcessSettings.load(self.env)) as store:
            chain = await walk_chain(store, "")
        assert chain.bad_id is None
        return chain.length

    def ledger(self, verb=""):
        path = self.folder / "ledger"
        return [line for line in path.read_text().splitlines() if line.startswith(verb)] if path.exists() else []

    def faults(self):
        """What a correct bot never does, whatever the test."""
        sent = str([self.telegram.calls, self.slack.calls, self.slack.messages, self.model.requests])
        leaks = [f"a secret was shown: {secret[:8]}…" for secret in SECRETS if secret in sent]
        return self.telegram.faults + self.slack.faults + self.model.faults + leaks

    def _press_answers(self):
        return [args.get("text", "") for method, args in self.telegram.calls if method == "answerCallbackQuery"]
