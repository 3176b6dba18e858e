"""A support team with a policy file, around the real bot."""

from bot.core.settings.process import ProcessSettings
from bot.store import audit_reading
from bot.store.connect import open_store
from tests.support.stage import ADMIN, OTHER_USER, USER

FAY, FINN, SUE = 11, 12, 13
ROLES = f"""
[roles]
support = ["telegram:{USER}", "telegram:{OTHER_USER}"]
finance = ["telegram:{FAY}", "telegram:{FINN}"]
security = ["telegram:{SUE}"]
"""
TOOLS = '''
import os
from pathlib import Path

def note(line):
    with open(os.environ["LEDGER_FILE"], "a") as ledger:
        ledger.write(line + "\\n")

@tool
def refund(order: str, cents: int) -> str:
    """Refund an order."""
    if order in ("Declined", "Lost"):
        raise ToolError("declined") if order == "Declined" else RuntimeError("no answer")
    note(f"refunded {order}")
    return f"receipt{order}"

async def owner_of(order, context: Context):
    note(f"previewed {order}")
    return Path(os.environ["LEDGER_FILE"]).with_name("owner").read_text()

@tool(preview=owner_of)
def close_order(order: str) -> str:
    """Close an order."""
    note(f"closed {order}")
    return f"receipt{order}"
'''


def refund(order, cents=100):
    return "refund", {"order": order, "cents": cents}


class Office:
    """The stage, and what people do with a policy."""

    def __init__(self, stage):
        self._stage = stage
        stage.add_tools(TOOLS)
        stage.env["BOT_POLICY"] = str(stage.folder / "policy.toml")

    def __getattr__(self, name):
        return getattr(self._stage, name)

    def write(self, text, roles=ROLES):
        (self.folder / "policy.toml").write_text(roles + text, encoding="utf-8")

    def skip(self, seconds):
        self._stage.time_ahead += seconds

    async def open(self, text, roles=ROLES, **settings):
        self.write(text, roles)
        await self.start(**settings)
        await self.until(lambda: "is in force" in self.shown(ADMIN), "the admin to hear of the policy")

    async def reload(self, text, roles=ROLES):
        """Returns what the admin is told."""
        self.write(text, roles)
        return await self.command(ADMIN, "/reload", "in force")

    async def command(self, user, text, answer, chat=None):
        """Returns the first new message in the chat that has the words of the answer."""
        before = len(self.telegram.seen(chat or user))
        self.telegram.say(user, text, chat)
        new = lambda: [m for m in self.telegram.seen(chat or user)[before:] if answer in m.text]  # noqa: E731
        return (await self.until(new, repr(answer)))[0]

    async def card_from_list(self, user, listed, line):
        """Press a line's button. Returns the card that it sends."""
        before = len(self.telegram.seen(listed.chat))
        assert await self.press(user, listed, data=listed.buttons[str(line)]) == ""
        return (await self.until(lambda: self.telegram.seen(listed.chat)[before:], "the line's card"))[0]

    def propose(self, *calls, user=USER, chat=None, **extra):
        question = self.model.question(list(calls))
        self.telegram.say(user, f"/ask {question.text}", chat, **extra)
        return question

    async def refund(self, order, cents=100, user=USER):
        """Returns what the model is told."""
        return await self.call("refund", user, order=order, cents=cents)

    async def approve(self, word, *approvers):
        for approver in approvers:
            assert await self.press(approver, await self.card(word, approver), "approve") == "Your approval is counted."

    async def trail(self):
        async with open_store(ProcessSettings.load(self.env)) as store:
            return [entry async for entry in audit_reading.entries(store, audit_reading.Filter())]

    async def events(self):
        """Of calls."""
        return [entry.event for entry in await self.trail() if entry.call]
