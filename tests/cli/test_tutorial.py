"""The tutorial's own commands, files and messages, with a scripted model."""

import asyncio
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from bot.core.settings.environment import read_env_file
from tests.support import fake_telegram
from tests.support.fake_model import API_KEY, Reply, content
from tests.support.program import free_address

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
ANN, CODE = 42, "c0de1234"
SHOP_PORT = "8770"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)\n```", PAGE, re.DOTALL)


def steady(text):
    """Without what differs from run to run."""
    return re.sub(r"\b[0-9a-f]{6,}(?=:| is in force)|\d{4}-[\d :-]+UTC|Ann|User42", "…", text)


def refund_as_asked(request):
    last = request["messages"][-1]
    asked = re.search(r"Refund \$(\d+) on order (\S+)", content(last))
    if asked and last["role"] == "user":
        return Reply(calls=[("shop__createRefund", {"order": asked[2], "cents": int(asked[1]) * 100})])
    return Reply(f"The tool said: {content(last)}") if last["role"] == "tool" else None


class Reader:
    """Goes down the page, taking the next block of each kind."""

    def __init__(self, servers, command):
        self.servers, self.command, self.urls = servers, command, dict(servers.env)
        self.shell, self.shown = blocks("sh")[1:], blocks("text")  # The first block installs the package.
        self.port = free_address().rpartition(":")[2]
        self.shop = None
        self.messages = re.findall(r"^> (.+)", PAGE, re.MULTILINE)

    async def runs(self, typed=""):
        await self.servers.stop()
        self.servers.env, output = dict(self.urls), ""
        for line in self.shell.pop(0).splitlines():
            match shlex.split(line.replace(SHOP_PORT, self.port)):
                case ["countersign", *words, "&"]:
                    self.shop = await self.servers.spawn(*words, stdout=asyncio.subprocess.PIPE)
                    output = (await self.shop.stdout.readline()).decode()
                case ["countersign"]:
                    await self.servers.start(**read_env_file(), BOT_SHUTDOWN_GRACE="0")
                case ["countersign", *words]:
                    status, output = await self.command(*words, typed=typed)
                    assert status == 0, output
                case _:
                    subprocess.run(line, shell=True, check=True, env={"PATH": os.environ["PATH"]})
        return output

    def writes(self):
        self.servers.telegram.say(ANN, self.messages.pop(0))

    async def sees(self):
        text = self.shown.pop(0)
        await self.servers.until(lambda: steady(text) in steady(self.servers.shown(ANN)), text)


@pytest.fixture
async def ann(servers, command, monkeypatch):
    monkeypatch.setattr("bot.cli.setup.admins.new_code", lambda: CODE)
    servers.env = {name: value for name, value in servers.env.items() if name.endswith("_URL")}
    reader = Reader(servers, command)
    yield reader
    if reader.shop:
        reader.shop.terminate()
        await reader.shop.wait()


async def test_the_tutorial_goes_as_it_says(servers, ann):
    apis, policy, higher_limit = blocks("toml")
    servers.telegram.say(ANN, f"/start {CODE}")
    await ann.runs(typed=f"{fake_telegram.TOKEN}\n\n\n{API_KEY}\nscripted\n\n")
    assert "shop.yaml" in await ann.runs()
    (servers.folder / "apis.toml").write_text(apis.replace(SHOP_PORT, ann.port))
    (servers.folder / "policy.toml").write_text(policy)
    await ann.runs()
    servers.model.override = refund_as_asked

    ann.writes()
    card = await servers.card("10000", ANN)
    printed = ann.shown.pop(0)
    buttons = " ".join(f"[{label}]" for label in card.buttons)
    assert steady(printed) == steady(f"{card.text}\n{buttons}")
    assert f"```text\n{printed}\n```" in (ROOT / "README.md").read_text(encoding="utf-8")
    await servers.restart()
    await servers.press(ANN, card, "approve")
    await ann.sees()
    await servers.sees(ANN, 'The tool said: {"refunded":10000')

    ann.writes()
    await servers.sees(ANN, 'The tool said: {"refunded":3000')
    ann.writes()
    await ann.sees()

    (servers.folder / "policy.toml").write_text(policy.replace("max = 20000", higher_limit))
    servers.telegram.say(ANN, "/reload")
    await ann.sees()
    ann.writes()
    await servers.reply_to_card(ANN, await servers.card("9000", ANN), "deny wrong order")
    await ann.sees()

    trail = await ann.runs()
    assert re.findall(r" (done|denied) ", trail) == ["done", "done", "denied", "denied"]
    assert ann.shell == ann.shown == ann.messages == []
