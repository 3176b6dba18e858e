"""No action is permitted twice, or without approval, however programs, people, crashes and restores interleave."""

import itertools
import re
from contextlib import suppress
from dataclasses import dataclass, field

from hypothesis import HealthCheck, settings
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from bot.api.requests import ApiError
from bot.core.call import Terms
from bot.platforms.base import Press
from tests.promises.machinery import Fault
from tests.promises.outside import call_of
from tests.promises.test_interleavings import EXAMPLES, chances
from tests.promises.world import ADMINS, APPROVAL_TIMEOUT, BOB, MEMBER, OTHER_PROGRAM, PROGRAM, World

TRAIL = re.compile(
    r"requested ((voted )?denied|(voted approved )?(expired|withdrawn|unknown)|failed"
    r"|voted approved started (done|failed|unknown))"
)


@dataclass
class Asked:
    """A request as its program knows it."""

    version: int
    permitted: set = field(default_factory=set)
    """The processes that were told to go ahead."""
    over: bool = False
    """The program was told that it is finished or withdrawn."""


class Programs(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.world, self.sound = folder, None, False
        self.numbers, self.asked, self.by_key, self.tasks = itertools.count(), {}, {}, []
        self.backup, self.restored = None, False

    @initialize(chance=chances)
    def start_with_a_card(self, chance):
        self.world = World(self.folder, platform_latency=chance.choice([0.01, 0.4]))
        self.send(self.asking(next(self.numbers), ""))
        self.world.run(2)

    def send(self, exchange):
        """A crash takes it along, as it would a connection."""

        async def unless_refused():
            with suppress(ApiError):
                await exchange(self.world.requests)

        self.tasks.append(self.world.begin(unless_refused()))

    def go_on(self, chance):
        self.sound = False
        if chance.random() < 0.5:
            self.world.fail(chance.choice(list(Fault)), chance.randint(1, 3))
        self.world.run(2.5, commits=chance.choice([1, 1, 2, 3, 6, 30, 30]))

    def recent(self, chance):
        return chance.choice(list(self.asked)[-3:])

    def asking(self, version, key):
        async def ask(requests):
            call = await requests.ask(PROGRAM, "pay", {"version": version}, "", Terms(), key)
            assert not key or self.by_key.setdefault(key, call.id) == call.id, "a retry made a second request"
            assert self.asked.setdefault(call.id, Asked(version)).version == version, "a retry got another request"

        return ask

    def starting(self, call, key, account=PROGRAM):
        async def start(requests):
            asked = self.asked[call]
            was_over = asked.over
            await requests.start(account, call, key)
            asked.permitted.add(key or next(self.numbers))
            assert account == PROGRAM, "another key was permitted"
            assert len(asked.permitted) == 1, "permitted twice"
            assert not was_over, "permitted after its end"
            assert self.is_approved(call), "permitted without approval"
            assert ("started", "") in self.world.audit(call), "permitted before that was recorded"

        return start

    def is_approved(self, call):
        """By the first press of an admin's that reached the bot."""
        presses = (s.event for s in self.world.sent if s.first_offered and isinstance(s.event, Press))
        verbs = [p.data.partition(":")[0] for p in presses if p.data.endswith(call) and p.sender.account in ADMINS]
        return "approve" in verbs and (self.restored or verbs[0] == "approve")

    @rule(chance=chances)
    def ask(self, chance):
        version = next(self.numbers)
        for _ in range(chance.randint(1, 3)):
            self.send(self.asking(version, chance.choice([f"key{version}"] * 3 + ["key0", ""])))
            self.go_on(chance)

    @rule(chance=chances)
    def press(self, chance):
        account, verb = chance.choice([(BOB, "approve")] * 4 + [(BOB, "deny"), (MEMBER, "approve")])
        self.world.press(account, chance.choice(self.world.platform.cards()[-6:]), verb)
        self.go_on(chance)

    @rule(chance=chances)
    def race_to_start(self, chance):
        card = chance.choice(self.world.platform.cards()[-6:])
        if chance.random() < 0.7:
            self.world.press(BOB, card, "approve")
        for _ in range(4 if call_of(card) in self.asked else 0):
            account = chance.choice([PROGRAM] * 5 + [OTHER_PROGRAM])
            self.send(self.starting(call_of(card), chance.choice(["one", "two", ""]), account))
            if chance.random() < 0.6:
                self.go_on(chance)

    @rule(chance=chances)
    def finish_or_withdraw(self, chance):
        call, state = self.recent(chance), chance.choice(["done", "failed", "unknown", None])

        async def end(requests):
            await (requests.finish(PROGRAM, call, state, "word") if state else requests.withdraw(PROGRAM, call))
            assert state or not self.asked[call].permitted, "withdrawn after it was permitted"
            self.asked[call].over = True

        self.send(end)
        self.go_on(chance)

    @rule(chance=chances)
    def let_time_pass(self, chance):
        self.world.skip(chance.choice([0.1, 0.8, 1]) * APPROVAL_TIMEOUT)
        self.race_to_start(chance)

    @rule(chance=chances)
    def restart(self, chance):
        chance.choice([self.world.terminate, self.world.crash])()
        self.go_on(chance)

    @rule(chance=chances)
    def back_up_or_restore(self, chance):
        """The backup is made just after an approval, so that what starts later is still ready in it."""
        if self.backup and chance.random() < 0.7:
            self.world.restore(self.backup)
            self.by_key, self.restored = {}, True
            for call in self.asked:
                self.send(self.starting(call, "three"))
        else:
            self.world.press(BOB, self.world.platform.cards()[-1], "approve")
            self.world.run(1)
            self.backup = self.world.database.serialize()
        self.race_to_start(chance)

    @invariant()
    def nothing_bad_has_happened(self):
        for task in self.tasks:
            if task.done() and not task.cancelled():
                task.result()
        assert self.world.runs == [], "the bot ran an action that has a tool's name"
        assert not self.world.errors.buffer, f"an error was logged: {self.world.errors.buffer[0].getMessage()}"
        assert all(shown.chat in ADMINS for shown in self.world.platform.shown.values())
        self.sound = True

    def teardown(self):
        if self.world:
            try:
                if self.sound:
                    self.check_to_the_end()
            finally:
                self.world.close()

    def check_to_the_end(self):
        world = self.world
        world.database.faults.clear()
        for _ in range(2):
            world.run_until_quiet()
            world.skip(APPROVAL_TIMEOUT)
        world.run_until_quiet()
        self.nothing_bad_has_happened()
        assert not world.database.execute("SELECT 1 FROM outbox").fetchone(), "a message is never sent"
        for (call,) in world.database.execute("SELECT id FROM calls").fetchall():
            trail = " ".join(event for event, _ in world.audit(call) if event != "press_refused")
            assert TRAIL.fullmatch(trail), f"the audit trail is broken: {trail}"


def test_no_action_is_permitted_twice_or_without_approval(tmp_path):
    limits = settings(
        max_examples=EXAMPLES // 2,
        stateful_step_count=15,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(lambda: Programs(tmp_path), settings=limits)
