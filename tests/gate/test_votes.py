"""Whose votes fill a call's seats."""

import itertools
from dataclasses import replace

import pytest

from bot.core.call import CallState
from bot.policy import votes
from bot.policy.verdict import Facts, judge
from bot.policy.votes import Objection
from tests.gate.samples import ADMIN, FAY, FINN, NOBODY, NOW, ROLES, SAM, SAM_ON_SLACK, TOOLS, call_of, policy_of, rule


def waiting(requester, first, latest=None):
    call, facts = call_of(requester), Facts(NOW, TOOLS["refund"])
    verdicts = {"verdict": judge(call, first, facts), "latest": judge(call, latest or first, facts)}
    return replace(call, state=CallState.WAITING, expires_at=NOW + 1, **verdicts)


@pytest.mark.parametrize(
    ("lines", "requester", "voters", "missing"),
    [
        ("approve = { finance = 2 }", SAM, [FAY, FINN], 0),
        ("approve = { finance = 2 }", SAM, [FAY, ADMIN, NOBODY], 1),
        ("approve = { finance = 1, security = 1 }", SAM, [FAY], 1),
        ("approve = { finance = 1, security = 1 }", SAM, [FAY, FINN], 0),
        ("approve = { support = 2 }", FAY, [SAM, SAM_ON_SLACK], 1),
        ("approve = { support = 1 }", SAM, [SAM, SAM_ON_SLACK], 1),
        ("approve = { support = 1 }\nself_approval = true", SAM, [SAM_ON_SLACK], 0),
        ("approve = 1", ADMIN, [ADMIN], 1),
        ("approve = { requester = 1 }", SAM, [ADMIN], 1),
        ("approve = { requester = 1 }", SAM, [SAM_ON_SLACK], 0),
        ("approve = { requester = 1, finance = 1 }", FAY, [FAY], 1),
        ("approve = { finance = 2, admin = 1 }", "terminal:ann", ["terminal:ann"], 0),
        ("approve = { finance = 1 }", "terminal:ann", [FAY], 1),
        ("approve = { finance = 1 }", SAM, ["terminal:ann"], 1),
    ],
)
def test_one_person_fills_one_seat_in_whatever_order_they_vote(lines, requester, voters, missing):
    policy = policy_of(rule("refunds", lines))
    for order in itertools.permutations(voters):
        assert votes.tally(policy, waiting(requester, policy), order).missing.total() == missing


def test_accounts_joined_anywhere_are_one_person_but_only_those_in_the_setting_are_admins():
    roles = ROLES + f'legal = ["slack:U1+slack:U2", "slack:U3+{FAY}"]\n'
    policy = policy_of(rule("refunds", "approve = 1"), roles, BOT_ADMINS=f"{ADMIN}+slack:U1")
    assert policy.accounts_of("slack:U2") == {ADMIN, "slack:U1", "slack:U2"}
    assert (policy.roles_of(ADMIN), policy.roles_of("slack:U2")) == (["admin", "legal"], ["legal"])
    assert policy.roles_of("slack:U3") == ["finance", "legal", "security"]
    assert votes.tally(policy, waiting(SAM, policy), ["slack:U2"]).missing


def test_a_call_must_meet_its_first_verdict_and_its_latest():
    first, latest = (policy_of(rule("refunds", f"approve = {{ {role} = 1 }}")) for role in ("admin", "security"))
    call = waiting(SAM, first, latest)
    short = [dict(votes.tally(latest, call, voters).missing) for voters in ([ADMIN], [FAY], [ADMIN, FAY])]
    assert short == [{"security": 1}, {"admin": 1}, {}]


@pytest.mark.parametrize(
    ("account", "to_approval", "to_denial", "to_cancelling"),
    [
        (FINN, None, None, Objection.NOT_YOURS),
        (FAY, Objection.OWN_REQUEST, None, None),
        (ADMIN, Objection.NOT_AN_APPROVER, None, Objection.NOT_YOURS),
        (SAM, Objection.NOT_AN_APPROVER, Objection.NOT_AN_APPROVER, Objection.NOT_YOURS),
    ],
)
def test_who_may_press_what(account, to_approval, to_denial, to_cancelling):
    policy = policy_of(rule("refunds", "approve = { finance = 1 }"))
    call = waiting(FAY, policy)
    assert votes.objection_to_approval(policy, call, account, [], NOW) is to_approval
    assert votes.objection_to_denial(policy, call, account, NOW) is to_denial
    assert votes.objection_to_cancelling(call, account, NOW) is to_cancelling
