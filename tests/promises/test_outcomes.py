"""The record matches the bank's, however lost answers, resolutions, crashes, failed starts and restores interleave."""

import asyncio
import json
import logging
from collections import defaultdict

from hypothesis.stateful import initialize, invariant, rule

from bot.store import audit_reading
from bot.store.audit_calls import sum_up
from bot.store.base import Transaction
from tests.promises.exploring import EXAMPLES, Machine, chances, explore
from tests.promises.outside import ENDINGS, WIRE_ENDINGS
from tests.promises.world import ANN, APPROVAL_TIMEOUT, BOB, GROUP, MEMBER, OTHER_MEMBER, STRANGER, World

HOUR, MOST, FREE_UP_TO = 3600, 100, 30
PLACES = [(MEMBER, MEMBER), (MEMBER, GROUP), (OTHER_MEMBER, OTHER_MEMBER)]
POLICY = f"""
rule = [
    {{ name = "small", tools = ["pay", "wire"], when = "args.amount <= {FREE_UP_TO}", approve = 0, exposed = 0 }},
    {{ name = "large", tools = ["pay", "wire"], approve = 1 }},
]
limit = [{{ name = "an hour", tools = ["pay", "wire"], sum = "args.amount", max = {MOST}, window = "1h" }}]
"""
LAX_POLICY = 'rule = [{ name = "all", tools = ["pay", "wire"], approve = 0, exposed = 0 }]'


class Outcomes(Machine):
    def __init__(self, folder):
        super().__init__(folder)
        self.payments, self.restores, self.backup, self.runs_checked = [], [], None, 0

    @initialize(chance=chances)
    def start_with_a_policy(self, chance):
        (file := self.folder / "policy.toml").write_text(POLICY)
        self.world = World(self.folder, policy=file)
        self.world.command(BOB, BOB, "reload")
        self.world.run(1)
        self.ask(chance)

    def buttons(self, verb, chat=BOB):
        shown = [each for each in self.world.platform.shown.values() if each.now and each.chat == chat]
        return [b.data for each in shown for b in each.now.buttons if b.data.startswith(f"{verb}:")]

    def resolve(self, call, account=BOB):
        """As one who has looked at the bank's statement."""
        self.world.press_data(account, BOB, f"{'happened' if call in self.world.ledger else 'did_not'}:{call}")

    @rule(chance=chances)
    def ask(self, chance):
        tool, endings = chance.choice([("pay", ENDINGS), ("wire", WIRE_ENDINGS)])
        arguments = {"amount": chance.choice([10, 20, 30, 40]), "how": chance.choice(endings)}
        self.payments.append((tool, arguments | {"question": f"payment{len(self.payments)}"}))
        self.world.ask(*chance.choice(PLACES), [self.payments[-1]])
        self.go_on(chance)

    @rule(chance=chances)
    def ask_again(self, chance):
        self.world.run(chance.choice([4, 80]))
        self.world.ask(*chance.choice(PLACES), [chance.choice(self.payments[-2:])])
        self.go_on(chance)

    @rule(chance=chances)
    def approve(self, chance):
        for data in self.buttons("approve")[-2:]:
            self.world.press_data(BOB, BOB, data)
        self.go_on(chance)

    @rule(chance=chances)
    def resolve_one(self, chance):
        """Others press too, and those who may not decide say the opposite."""
        self.world.run(4)
        if buttons := self.buttons("happened"):
            call = chance.choice(buttons).partition(":")[2]
            lie = "did_not" if call in self.world.ledger else "happened"
            self.world.press_data(chance.choice([MEMBER, STRANGER]), GROUP, f"{lie}:{call}")
            for admin in chance.sample([ANN, BOB], chance.randint(1, 2)):
                self.resolve(call, admin)
        self.go_on(chance)

    @rule(chance=chances)
    def end_turns(self, chance):
        self.world.command(*chance.choice(PLACES), chance.choice(["stop", "forget"]))
        self.go_on(chance)

    @rule(chance=chances)
    def crash(self, chance):
        self.world.crash()
        self.world.skip(chance.choice([0, 0, HOUR]))
        self.go_on(chance)

    @rule(chance=chances)
    def fail_to_start_with_a_lax_policy(self, chance):
        (file := self.folder / "lax.toml").write_text(LAX_POLICY)
        asyncio.run(self.world.start_and_fail(file))
        self.ask(chance)

    @rule(chance=chances)
    def back_up_or_restore(self, chance):
        if self.backup and chance.random() < 0.6:
            self.world.restore(self.backup)
            self.restores.append(self.world.now())
        else:
            self.backup = self.world.database.serialize()
        self.ask(chance)

    @invariant()
    def nothing_bad_has_happened(self):
        tries = defaultdict(list)
        for run in self.world.runs:
            tries[run.call].append(run)
        for first, *later in tries.values():
            assert not later or first.tool == "wire", f"ran twice: {first}"
            assert len(later) < 5, f"tried too often: {first}"
            for run in later:
                assert run.at < first.at + HOUR, f"tried again too late: {run}"
                assert not any(first.at < at < run.at for at in self.restores), f"tried again after a restore: {run}"
        waived = [runs[0] for runs in tries.values() if ("voted", BOB) not in runs[0].audit]
        for run in waived:
            assert run.arguments["amount"] <= FREE_UP_TO, f"waived against the policy: {run}"
            assert not any(run.at - HOUR < at < run.at for at in self.restores), f"waived after a restore: {run}"
            assert (run.tool, run.arguments) not in run.open_unknowns, f"a waiver repeated an unknown: {run}"
            paid = [each for each in waived if each.call in self.world.ledger and run.at - HOUR + 1 < each.at <= run.at]
            assert sum(each.arguments["amount"] for each in paid) <= MOST, f"waived past the limit: {run}"
        assert not self.world.errors.buffer, logging.Formatter().format(self.world.errors.buffer[0])
        self.sound = True

    def teardown(self):
        if self.world:
            try:
                if self.sound:
                    self.check_the_books()
            finally:
                self.world.close()

    def check_the_books(self):
        """Once every unknown is resolved from its card, the trail and the limit's total are the ledger."""
        world = self.world
        world.database.faults.clear()
        world.run(90)
        world.skip(APPROVAL_TIMEOUT)
        world.run(90)
        for data in set(self.buttons("happened")):
            self.resolve(data.partition(":")[2])
        world.run_until_quiet()
        self.nothing_bad_has_happened()

        tx = Transaction(lambda sql, values: world.database.execute(sql, values).fetchall(), world.now())
        ids = [call for (call,) in tx.rows("SELECT DISTINCT call FROM audit WHERE call <> ''")]
        states = {call: sum_up(audit_reading.of_call(tx, call)).state for call in ids}
        assert set(states.values()) <= {"done", "failed", "denied", "expired", "withdrawn"}, states
        # A restore loses the calls that were made after its backup, and no others.
        paid = {call: amount for call, amount in world.ledger.items() if call in states or not self.restores}
        assert {call for call, state in states.items() if state == "done"} == paid.keys()
        total = tx.value("SELECT total FROM totals ORDER BY at DESC LIMIT 1")
        assert json.loads(total or "0") == sum(paid.values())


def test_what_the_trail_counts_as_done_is_what_the_bank_paid(tmp_path):
    explore(lambda: Outcomes(tmp_path), EXAMPLES // 3)
