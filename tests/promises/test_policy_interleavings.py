"""No call starts that its verdicts forbid, and no total is passed without its approvals."""

import logging
from dataclasses import replace

import pyotp
from hypothesis.stateful import initialize, invariant, rule

from bot.runtime.directory import READ_EVERY
from tests.promises.exploring import EXAMPLES, Machine, chances, explore
from tests.promises.outside import ENDINGS, Workspace
from tests.promises.policy_model import CAT, COVER_AFTER, HOUR, ON_SLACK, TEAM, Model, Terms, person
from tests.promises.world import ANN, ANNS_PHONE, APPROVAL_TIMEOUT, BOB, GROUP, MEMBER, OTHER_MEMBER, World

SECRETS = {ANN: "A" * 32, BOB: "B" * 32, CAT: "C" * 32}
PEOPLE = [ANN, ANNS_PHONE, BOB, CAT, MEMBER, OTHER_MEMBER]
PLACES = [(MEMBER, MEMBER), (MEMBER, MEMBER), (MEMBER, GROUP), (OTHER_MEMBER, GROUP), (ANN, GROUP), (ANNS_PHONE, GROUP)]
CHOICES = {
    "support": [(MEMBER, OTHER_MEMBER, ANN), (MEMBER, OTHER_MEMBER, ANN), (MEMBER, ANNS_PHONE), (OTHER_MEMBER,)],
    "finance": [(CAT, BOB), (CAT, ANN), (ANN, BOB, MEMBER), (CAT, ANN, BOB), (TEAM,), (TEAM, BOB)],
    "cover": [(), (CAT, BOB), (OTHER_MEMBER, MEMBER), (ANN, OTHER_MEMBER)],
    "free_up_to": [0, 10, 20],
    "quorum": [1, 1, 2],
    "most": [40, 100, 200],
    "with_code": [False, False, True],
    "admin_past_it": [True, True, False],
}


class PolicyInterleavings(Machine):
    def __init__(self, folder):
        super().__init__(folder)
        self.file, self.written, self.model, self.entries_read = folder / "policy.toml", {}, Model(), 0

    @initialize(chance=chances)
    def start_with_a_policy(self, chance):
        self.write(Terms(**{name: chance.choice(each) for name, each in CHOICES.items()}, each=chance.random() < 0.5))
        self.slack = Workspace()
        self.slack.group = set(chance.sample(sorted(ON_SLACK), 2))
        self.world = World(self.folder, policy=self.file, slack=self.slack)
        self.world.database.executemany("INSERT INTO enrolments VALUES (?, ?, 0, 0, 0)", SECRETS.items())
        self.world.command(BOB, BOB, "reload")
        self.world.run(1)
        self.ask(chance)

    def write(self, terms):
        self.terms = self.written[terms.text] = terms
        self.file.write_text(terms.text)

    def buttons(self, verb):
        shown = [each for each in self.world.platform.shown.values() if each.now]
        return [(each.chat, b.data) for each in shown for b in each.now.buttons if b.data.startswith(f"{verb}:")]

    def press(self, chance, verb, people):
        if buttons := self.buttons(verb):
            button = chance.choice(buttons)
            for account in people:
                self.world.press_data(account, *button)
            if self.terms.with_code:
                self.world.run(1)
                for account in people:
                    self.type_code(chance, account)

    def type_code(self, chance, account, is_right=True):
        """In reply to one of their last prompts or cards. A right one may be early, late, too late or used."""
        theirs = [each for each in self.world.platform.shown.values() if each.chat == account and each.now]
        asking = [each for each in theirs if each.now.reply_wanted or each.now.buttons][-2:]
        if asking and person(account) in SECRETS:
            step = int(self.world.now() // 30) + chance.choice([-2, -1, 0, 0, 1, 1]) if is_right else 0
            self.model.typed[person(account)].add(step)
            self.world.answer(
                account, chance.choice(asking), f"approve {pyotp.HOTP(SECRETS[person(account)]).at(step)}"
            )

    @rule(chance=chances)
    def try_codes(self, chance):
        """On two cards, with right and wrong codes, perhaps from a second account, and with crashes in between."""
        self.write(replace(self.terms, with_code=True, finance=(CAT, ANN), support=(MEMBER, OTHER_MEMBER), most=200))
        self.world.command(BOB, BOB, "reload")
        self.world.run(1)
        self.world.ask(OTHER_MEMBER, GROUP, [("pay", {"amount": amount, "how": "at once"}) for amount in (21, 22)])
        self.world.run(1)
        accounts = chance.choice([[ANN, ANNS_PHONE], [CAT]])
        self.press(chance, chance.choice(["approve", "allow"]), accounts[:1])
        for is_right in [False] * chance.choice([0, 1, 4, 6]) + [True] * 3:
            self.type_code(chance, chance.choice(accounts), is_right)
            self.go_on(chance)

    @rule(chance=chances)
    def join_or_leave(self, chance):
        """The group, or the company. Often just after the last vote, and sometimes with no event."""
        self.press(chance, "approve", chance.choice([[], PEOPLE]))
        account = chance.choice(sorted(ON_SLACK))
        if chance.random() < 0.5:
            self.slack.group ^= {account}
            event = TEAM, False
        else:
            self.slack.leavers ^= {account}
            event = account, account in self.slack.leavers
        if chance.random() < 0.8:
            self.world.announce(*event)
        self.go_on(chance)

    @rule()
    def catch_up_with_slack(self):
        """Whatever was lost, a bot that stays up for one interval knows what Slack knows."""
        self.world.database.faults.clear()
        self.world.run(2.5)
        self.world.skip(READ_EVERY)
        self.world.run(2.5)
        self.the_model_allows_all_that_happened()
        assert self.model.team == set(map(person, self.slack.group))
        assert self.model.leavers == set(map(person, self.slack.leavers))

    @rule(chance=chances)
    def ask(self, chance):
        """Often in two chats at once."""
        for place in chance.sample(PLACES, chance.randint(1, 2)):
            amounts = chance.sample([10, 20, 30, 40], chance.choice([1, 1, 2]))
            self.world.ask(*place, [("pay", {"amount": amount, "how": chance.choice(ENDINGS)}) for amount in amounts])
        self.go_on(chance)

    @rule(chance=chances)
    def approve(self, chance):
        self.press(chance, chance.choice(["approve", "approve", "all"]), chance.sample(PEOPLE, chance.randint(1, 5)))
        self.go_on(chance)

    @rule(chance=chances)
    def reload(self, chance):
        """Often just after the last vote, before the call starts."""
        self.press(chance, "approve", chance.choice([[], PEOPLE]))
        name = chance.choice(list(CHOICES))
        self.write(replace(self.terms, **{name: chance.choice(CHOICES[name])}))
        if chance.random() < 0.1:
            self.file.write_text("[[rule]]")
        self.world.command(BOB, BOB, "reload")
        self.go_on(chance)

    @rule(chance=chances)
    def grant(self, chance):
        """Then its holder asks again. Its giver may have lost the role, or it may run out just before the start."""
        self.press(chance, "allow", chance.sample(PEOPLE, 4))
        self.world.run(2.5)
        self.the_model_allows_all_that_happened()
        for holder, chat, giver, _ in list(self.model.grants.values())[-1:]:
            if chance.random() < 0.3:
                self.write(replace(self.terms, finance=tuple(each for each in (CAT, ANN, BOB) if each != giver)))
                self.world.command(BOB, BOB, "reload")
            self.world.ask(holder, chance.choice([chat, chat, GROUP]), [("pay", {"amount": 25, "how": "at once"})])
            for _ in range(6):
                if not self.world.database.execute("SELECT 1 FROM calls WHERE state = 'ready'").fetchone():
                    self.world.run(0.1, commits=1)
            self.world.skip(chance.choice([0, HOUR]))
        self.go_on(chance)

    @rule(chance=chances)
    def revoke(self, chance):
        self.world.command(BOB, BOB, "grants")
        self.world.run(0.5)
        self.press(chance, "disallow", chance.sample(PEOPLE, 2))
        self.ask(chance)

    @rule(chance=chances)
    def end_a_request(self, chance):
        if chance.random() < 0.5:
            self.press(chance, chance.choice(["deny", "cancel"]), chance.sample(PEOPLE, 2))
        else:
            self.world.command(*chance.choice(PLACES), chance.choice(["reset", "forget"]))
        self.go_on(chance)

    @rule(chance=chances)
    def wait_for_the_cover(self, chance):
        """Those who are no admins vote just before the time, and after it. The call is often past the limit."""
        no_admins = [CAT, MEMBER, OTHER_MEMBER]
        self.write(replace(self.terms, cover=tuple(no_admins), admin_past_it=True, most=chance.choice([10, 200])))
        self.world.command(BOB, BOB, "reload")
        self.world.run(1)
        self.ask(chance)
        for seconds in (COVER_AFTER - 30, 30):
            self.world.skip(seconds)
            self.world.run(2.5)
            self.press(chance, "approve", no_admins)
            self.go_on(chance)

    @rule(chance=chances)
    def let_time_pass(self, chance):
        self.world.skip(chance.choice([HOUR / 2, HOUR / 2, HOUR, APPROVAL_TIMEOUT]))
        self.ask(chance)

    @invariant()
    def the_model_allows_all_that_happened(self):
        columns = "id, at, event, actor, requester, chat, call, detail"
        rows = self.world.database.execute(f"SELECT {columns} FROM audit WHERE id > ? ORDER BY id", [self.entries_read])
        for self.entries_read, *entry in rows:
            self.model.take(*entry, self.written)
        assert len({run.call for run in self.world.runs}) == len(self.world.runs), "a call ran twice"
        for run in self.world.runs:
            assert ("started", "") in run.audit, f"ran before its start was recorded: {run}"
            assert run.arguments["amount"] == self.model.payments[run.call].amount
        assert not self.world.errors.buffer, logging.Formatter().format(self.world.errors.buffer[0])

    def teardown(self):
        if self.world:
            self.world.close()


def test_the_policy_holds_however_votes_codes_covers_reloads_grants_leavers_and_crashes_interleave(tmp_path):
    explore(lambda: PolicyInterleavings(tmp_path), EXAMPLES // 3)
