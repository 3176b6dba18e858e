import itertools
from functools import partial

from hypothesis.stateful import (
    initialize,
    invariant,
    rule,
)

from tests.promises import promises
from tests.promises.exploring import EXAMPLES, Machine, chances, explore
from tests.promises.outside import ENDINGS, LARGE, call_of
from tests.promises.world import (
    ADMINS,
    ANN,
    ANNS_PHONE,
    APPROVAL_TIMEOUT,
    BOB,
    GROUP,
    MEMBER,
    OTHER_MEMBER,
    STRANGER,
    World,
)

PLACES = [(MEMBER, MEMBER), (MEMBER, GROUP), (OTHER_MEMBER, GROUP), (ANN, ANN), (BOB, GROUP)]


class Interleavings(Machine):
    def __init__(self, folder):
        super().__init__(folder)
        self.amounts = itertools.count(1)  # No two payments are alike, unless one is made twice.

    @initialize(chance=chances)
    def start_with_a_card(self, chance):
        latencies = chance.choice([0.01, 1.5]), chance.choice([0.01, 0.4])
        self.world = World(self.folder, *latencies, self_approval=chance.random() < 0.5)
        self.world.ask(*chance.choice(PLACES[:3]), [self.payment(chance)])
        self.world.run(2)

    def payment(self, chance):
        return "pay", {"amount": chance.choice([0, LARGE, LARGE]) + next(self.amounts), "how": chance.choice(ENDINGS)}

    def card(self, chance):
        """Mostly one that still has its buttons."""
        cards = self.world.platform.cards()
        return chance.choice([card for card in cards if card.now.buttons or chance.random() < 0.1] or cards)

    @rule(chance=chances)
    def ask_for_a_payment(self, chance):
        self.world.ask(*chance.choice(PLACES), [self.payment(chance)])
        self.go_on(chance)

    @rule(chance=chances)
    def ask_for_anything(self, chance):
        def call():
            look_up, bad = ("look_up", {"how": chance.choice(ENDINGS)}), ("pay", {"amount": "plenty"})
            return chance.choice([self.payment(chance), self.payment(chance), look_up, look_up, bad])

        rounds = [[call() for _ in range(chance.randint(1, 3))] for _ in range(chance.randint(0, 2))]
        rounds += ["fail"] if chance.random() < 0.1 else []
        self.world.ask(*chance.choice([*PLACES, (STRANGER, GROUP), (STRANGER, STRANGER)]), *rounds)
        self.go_on(chance)

    @rule(chance=chances)
    def approve(self, chance):
        card = self.card(chance)
        for admin in chance.choice([(ANN, BOB), (BOB, ANNS_PHONE), (ANN, ANNS_PHONE), (ANNS_PHONE, ANN, ANN)]):
            self.world.press(admin, card, "approve")
            self.go_on(chance)

    @rule(chance=chances)
    def interfere_with_an_approval(self, chance):
        """Just before the last vote, or while the call starts or runs."""
        card = self.card(chance)
        asked = promises.requests(self.world)[call_of(card)]
        steps = [partial(self.world.press, admin, card, "approve") for admin in (ANN, BOB)]
        interferences = [partial(self.world.command, asked.requester, asked.chat, name) for name in promises.ENDED]
        interferences += [partial(self.world.press, asked.requester, card, "cancel"), self.world.crash]
        interferences += [partial(self.world.press, BOB, card, "deny"), self.world.terminate]
        steps.insert(chance.choice([1, 2, 2]), chance.choice(interferences))
        for step in steps:
            step()
            self.world.run(0.1, commits=chance.randint(1, 3))
        self.go_on(chance)

    @rule(chance=chances)
    def press_anything(self, chance):
        account = chance.choice([*ADMINS, MEMBER, OTHER_MEMBER, STRANGER])
        self.world.press(account, self.card(chance), chance.choice(["approve", "deny", "cancel"]))
        self.go_on(chance)

    @rule(chance=chances)
    def reply_to_a_card(self, chance):
        card = self.card(chance)
        self.world.reply(chance.choice([BOB, MEMBER, STRANGER]) if card.chat == GROUP else card.chat, card)
        self.go_on(chance)

    @rule(chance=chances)
    def command(self, chance):
        self.world.command(*chance.choice([*PLACES, (STRANGER, GROUP)]), chance.choice([*promises.ENDED, "pending"]))
        self.go_on(chance)

    @rule(chance=chances)
    def redeliver(self, chance):
        self.world.redeliver(chance.choice(self.world.sent[-5:]))
        self.go_on(chance)

    @rule(chance=chances)
    def let_time_pass(self, chance):
        """To the admins' reminder or past the expiry, with presses that come ahead of the sweep."""
        self.world.skip(chance.choice([0, 0.1, 0.8, 1]) * APPROVAL_TIMEOUT)
        self.approve(chance)

    @rule(chance=chances)
    def restart(self, chance):
        chance.choice([self.world.terminate, self.world.crash])()
        self.go_on(chance)

    @rule()
    def come_to_rest(self):
        self.sound = False
        self.world.run_until_quiet()
        promises.check_at_rest(self.world)

    @invariant()
    def nothing_bad_has_happened(self):
        promises.check_safety(self.world)
        self.sound = True

    def teardown(self):
        if self.world:
            try:
                if self.sound:
                    promises.check_to_the_end(self.world)
            finally:
                self.world.close()


def test_the_promises_hold_however_people_crashes_and_time_interleave(tmp_path):
    explore(lambda: Interleavings(tmp_path), EXAMPLES)
