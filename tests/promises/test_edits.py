"""Whatever the order of edits, presses and crashes, only arguments that had all their votes ever run.

No two amounts are alike, so an amount tells which payment it belongs to, and who has edited that.
"""

import contextlib
import itertools
import json
import logging
from collections import Counter
from dataclasses import dataclass

import pytest
from hypothesis.stateful import initialize, invariant, rule

from bot.platforms.base import Press
from tests.promises.exploring import EXAMPLES, Machine, chances, explore
from tests.promises.machinery import Fault
from tests.promises.outside import LARGE, answer_to, call_of
from tests.promises.policy_model import person
from tests.promises.world import ANN, ANNS_PHONE, APPROVAL_TIMEOUT, BOB, GROUP, MEMBER, OTHER_MEMBER, World

FREE, MOST = 500, 10_000
PEOPLE = [ANN, ANNS_PHONE, BOB, MEMBER, OTHER_MEMBER]
PLACES = [(MEMBER, MEMBER), (MEMBER, GROUP), (ANN, ANN), (ANNS_PHONE, GROUP)]
POLICY = f"""
[[rule]]
name = "small"
tools = ["pay"]
when = "args.amount < {FREE}"
approve = 0
exposed = 0
[[rule]]
name = "medium"
tools = ["pay"]
when = "args.amount < {LARGE}"
approve = 1
self_approval = true
[[rule]]
name = "large"
tools = ["pay"]
approve = 2
self_approval = true
[[limit]]
name = "in all"
tools = ["pay"]
sum = "args.amount"
max = {MOST}
window = "365d"
"""


@dataclass(frozen=True)
class Version:
    """A payment as the model proposed it, or as people then edited it."""

    first_amount: int
    requester: str
    editors: tuple = ()


def amount_on(card):
    lines = card.first.text[slice(*card.first.verbatim)].splitlines()
    return next(int(line.partition(": ")[2]) for line in lines if line.startswith("amount: "))


def check_run(world, run, version):
    amount = run.arguments["amount"]
    assert {amount_on(card) for card in world.platform.cards() if call_of(card) == run.call} == {amount}
    presses = [sent.event for sent in run.offered if isinstance(sent.event, Press)]
    counting = (f"approve:{run.call}",) if version.editors else (f"approve:{run.call}", "all:")
    voters = {person(press.sender.account) for press in presses if press.data.startswith(counting)}
    admins_needed = (amount >= FREE) + (amount >= LARGE)
    assert len(voters & {ANN, BOB}) >= admins_needed, f"{version} ran with the votes of {voters}"
    if version.editors:
        assert version.requester in voters, f"{version} ran without its requester"
        assert set(version.editors) <= {ANN, BOB}, f"{version} was edited by someone who is no approver"
        assert version.requester not in version.editors or len(voters) > 1, f"{version} was one person's work"


class EditInterleavings(Machine):
    def __init__(self, folder):
        super().__init__(folder)
        self.versions, self.numbers = {}, itertools.count(1)

    @initialize(chance=chances)
    def start_with_a_card(self, chance):
        (self.folder / "policy.toml").write_text(POLICY)
        self.world = World(self.folder, policy=self.folder / "policy.toml")
        self.world.command(BOB, BOB, "reload")
        self.world.run(1)
        self.propose(chance)
        self.world.run(2)

    def propose(self, chance):
        account, chat = chance.choice(PLACES)
        amounts = [chance.choice([FREE, LARGE]) + next(self.numbers) for _ in range(chance.randint(1, 2))]
        self.versions |= {amount: Version(amount, person(account)) for amount in amounts}
        self.world.ask(account, chat, [("pay", {"amount": amount, "how": "at once"}) for amount in amounts])

    def card(self, chance):
        """Mostly one that still has its buttons."""
        cards = self.world.platform.cards()
        return chance.choice([card for card in cards if card.now.buttons or chance.random() < 0.1] or cards)

    def send_edit(self, chance, card):
        editor = chance.choice(PEOPLE) if card.chat == GROUP else card.chat
        old = self.versions[amount_on(card)]
        amount = chance.choice([0, FREE, FREE, LARGE, MOST]) + next(self.numbers)
        self.versions[amount] = Version(old.first_amount, old.requester, (*old.editors, person(editor)))
        self.world.edit(editor, card, f"amount={amount}")

    @rule(chance=chances)
    def ask(self, chance):
        self.propose(chance)
        self.go_on(chance)

    @rule(chance=chances)
    def edit_and_approve(self, chance):
        """Each has time to take effect, so that a call which needed too few votes would run before the rest came."""
        self.propose(chance)
        self.world.run(2)
        for _ in range(chance.randint(1, 2)):
            self.send_edit(chance, chance.choice(self.world.platform.cards()[-3:]))
            self.world.run(1)
        for account in chance.sample(PEOPLE, 4):
            self.world.press(account, self.world.platform.cards()[-1], "approve")
            self.world.run(0.5)
        self.go_on(chance)

    @rule(chance=chances)
    def edit_among_presses(self, chance):
        card = self.card(chance)
        for account in chance.sample([*PEOPLE, "an editor", "an editor"], 5):
            if account in PEOPLE:
                self.world.press(account, card, chance.choice(["approve"] * 8 + ["deny", "cancel"]))
            else:
                self.send_edit(chance, card)
            self.world.run(0.1, commits=chance.randint(1, 3))
        self.go_on(chance)

    @rule(chance=chances)
    def approve(self, chance):
        card = self.card(chance)
        for account in chance.sample(PEOPLE, chance.randint(1, 5)):
            self.world.press(account, card, "approve")
        self.go_on(chance)

    @rule(chance=chances)
    def approve_all(self, chance):
        for shown in list(self.world.platform.shown.values()):
            for button in shown.first.buttons:
                if button.data.startswith("all:"):
                    self.world.press_data(chance.choice(PEOPLE), shown.chat, button.data)
        self.go_on(chance)

    @rule(chance=chances)
    def disturb(self, chance):
        self.send_edit(chance, self.card(chance))
        self.world.run(0.1, commits=chance.randint(1, 2))
        match chance.choice(["crash", "again", "expiry", "stop", "forget"]):
            case "crash":
                self.world.crash()
            case "again":
                self.world.redeliver(self.world.sent[-1])
            case "expiry":
                self.world.skip(APPROVAL_TIMEOUT)
            case command:
                self.world.command(*chance.choice(PLACES), command)
        self.go_on(chance)

    @invariant()
    def only_what_had_its_votes_has_run(self):
        world = self.world
        for run in world.runs:
            check_run(world, run, self.versions[run.arguments["amount"]])
        payments = Counter(self.versions[run.arguments["amount"]].first_amount for run in world.runs)
        assert max(payments.values(), default=1) == 1, f"a payment ran in two versions: {payments}"
        assert sum(world.ledger.values()) <= MOST
        while world.model.conversations:
            self.check_history(world.model.conversations.pop())
        assert not world.errors.buffer, logging.Formatter().format(world.errors.buffer[0])
        self.sound = True

    def check_history(self, conversation):
        """The model reads one call for each that it made, in its order, and as done only what ran."""
        for reply in (reply for exchange in conversation.exchanges for reply in exchange.replies if reply.calls):
            read = [json.loads(call.arguments) for call in reply.calls]
            (proposed,) = self.world.questions[read[0]["question"]].rounds
            assert [self.versions[each["amount"]].first_amount for each in read] == [a["amount"] for _, a in proposed]
            for call, arguments in zip(reply.calls, read, strict=True):
                assert call.state != "done" or self.world.ledger[call.id] == arguments["amount"]

    def teardown(self):
        if self.world:
            with contextlib.closing(self.world) as world:
                if self.sound:
                    world.database.faults.clear()
                    world.run_until_quiet()
                    self.only_what_had_its_votes_has_run()
                    assert not world.database.execute("SELECT 1 FROM calls WHERE pending_edit <> 'null'").fetchone()


def test_only_arguments_that_had_all_their_votes_run_however_edits_presses_and_crashes_interleave(tmp_path):
    explore(lambda: EditInterleavings(tmp_path), EXAMPLES // 6)


def start_with_a_card(folder):
    world = World(folder)
    question = world.ask(MEMBER, MEMBER, [("pay", {"amount": 129, "how": "at once"})])
    world.run_until_quiet()
    return world, question, next(card for card in world.platform.cards() if card.chat == BOB)


@pytest.mark.parametrize("fault", Fault)
def test_an_edit_comes_through_a_fault_at_each_of_its_commits(fault, tmp_path):
    for commit in itertools.count(1):
        world, question, old = start_with_a_card(tmp_path)
        with contextlib.closing(world):
            world.fail(fault, commit)
            world.edit(BOB, old, "amount=120")
            world.run_until_quiet()
            if world.database.faults:  # The edit has fewer commits than that.
                break
            (new,) = {call_of(card) for card in world.platform.cards() if amount_on(card) == 120}
            assert any(f"{new[:6]} takes the place" in text for text in world.platform.texts(BOB))
            for call, account in itertools.product((call_of(old), new), (BOB, MEMBER)):
                world.press_data(account, account, f"approve:{call}")
            world.run_until_quiet()
            assert world.ledger == {new: 120}
            assert answer_to(question) in world.platform.texts(MEMBER)
    assert commit > 5


def test_an_edit_whose_check_kills_the_process_is_given_up_and_its_call_waits_on(tmp_path, monkeypatch):
    world, _, card = start_with_a_card(tmp_path)

    async def kill(*arguments):
        world.database.on_death()
        await world.unless_dead()

    with contextlib.closing(world):
        monkeypatch.setattr("bot.gate.execution.validate", kill)
        world.edit(BOB, card, "amount=120")
        world.run_until_quiet()
        assert any("cut short 5 times" in text for text in world.platform.texts(BOB))
        world.press(BOB, card, "approve")
        world.run_until_quiet()
        assert list(world.ledger.values()) == [129]
