"""What a call needs, by the rules, the limits and their expressions."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest

from bot.core.call import Grant
from bot.core.records import Person
from bot.core.totals import Total
from bot.core.verdicts import Exposure
from bot.policy.verdict import Facts, judge
from tests.gate.samples import FAY, NOBODY, NOW, ROLES, SAM, SAM_ON_SLACK, TOOLS, call_of, free, limit, policy_of, rule

REFUNDS = (
    rule("small", 'by = ["support"]', 'when = "args.cents <= 5000"', "approve = 0", "exposed = { security = 1 }")
    + rule("large", 'by = ["support"]', "approve = { finance = 1 }", 'grant = "1h"')
    + rule("others", 'deny = "Only support can ask."')
)


def verdict_on(call, policy, total=Total(), **facts):  # noqa: B008
    policy = policy_of(policy) if isinstance(policy, str) else policy
    return judge(call, policy, Facts(NOW, TOOLS[call.tool], total=lambda *_: total, **facts))


def needs(call, policy, **facts):
    """The refusal, or each quorum's seats."""
    verdict = verdict_on(call, policy, **facts)
    return verdict.refusal or [[(seats.role, seats.count) for seats in quorum] for quorum in verdict.quorums]


def test_the_first_rule_that_matches_decides():
    assert needs(call_of(cents=5000), REFUNDS) == []
    assert needs(call_of(SAM_ON_SLACK, cents=5001), REFUNDS) == [[("finance", 1)]]
    assert needs(call_of(FAY), REFUNDS) == 'Only support can ask. (rule "others")'


def test_a_call_that_misses_every_rule_is_refused_only_if_one_names_its_tool_exactly():
    assert "no rule" in needs(call_of(FAY), free("free", 'by = ["support"]'))
    assert needs(call_of(FAY), free("free", 'by = ["support"]', tools="re*")) == [[("admin", 1)]]
    assert needs(call_of(FAY), policy_of(free(tools="report"), BOT_APPROVALS="refund:3")) == [[("admin", 3)]]


def test_a_pattern_lowers_nothing_and_a_name_does():
    assert needs(call_of(), rule("all", "approve = { finance = 1 }", tools="*")) == [[("finance", 1)], [("admin", 1)]]
    assert needs(call_of(), policy_of(free(tools="ref*"), BOT_APPROVALS="refund:2")) == [[("admin", 2)]]
    assert needs(call_of(), policy_of(free(), BOT_APPROVALS="refund:2")) == []


def test_the_bots_own_machinery_is_outside_the_policy():
    closed = rule("closed", 'deny = "No."', tools="*") + limit("none", "max = 0", tools="*")
    assert needs(call_of(), closed, exempt_from_policy=True) == [[("admin", 1)]]


def test_someone_who_has_lost_access_is_refused():
    assert "no longer" in needs(call_of(), free(), has_access=False)


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        (REFUNDS, [SAM]),
        (free("free", 'by = ["finance"]', 'when = "args.cents < 5"'), [FAY]),
        (rule("no", 'deny = "No."', 'when = "args.cents > 5"') + free(), [SAM, FAY]),
        (rule("no", 'deny = "No."', 'by = ["finance"]', tools="*"), [SAM]),
    ],
)
def test_a_tool_is_offered_only_to_those_who_could_ever_call_it(text, offered):
    assert [account for account in (SAM, FAY) if policy_of(text).may_ever_call(account, "refund")] == offered


@pytest.mark.parametrize(
    "condition",
    [
        f"tool == 'refund' && user == '{SAM}' && chat == '{SAM}' && roles == ['support'] && !exposed",
        "now.getHours() == 8 && now.getHours('Europe/Oslo') == 9 && now.getDayOfWeek() == 5",
        "args.fee == 2.5 && args.fee < 3 && args.cents > 99.5 && args.cents > args.fee",
        "args.memo == null && args.tags == []",
    ],
)
def test_what_an_expression_sees(condition):
    assert needs(call_of(fee="2.50"), free("free", f'when = "{condition}"')) == []


@pytest.mark.parametrize(
    ("condition", "arguments"),
    [
        ("args.order.endsWith('@x.com')", {"order": "a@x.com\0@b.test"}),
        ("args.tags.all(tag, tag == 'a')", {"tags": ["a\0b"]}),
        ("args.order == 'a'", {"order": "\ud83d"}),
        ("1 / args.cents > 0", {"cents": 0}),
        ("int(args.order) > 5", {"order": "many"}),
        ("args.memo.startsWith('a')", {"memo": None}),
        ("args.memo", {"memo": "true"}),
        ("has(args.memo)", {"memo": None}),
        ("args.cents > 100", {"cents": 2**64}),
        ("args.fee > 100", {"fee": float("nan")}),
        ("args.fee > 100", {"fee": "NaN"}),
        ("args.fee > 100", {"fee": "100.00000000000000001"}),
        *(("double(args.order) > 100.0", {"order": text}) for text in ("NaN", " -nan", "\tnan", "\n\x0bNAN")),
    ],
)
def test_an_expression_that_fails_or_would_misread_refuses_the_call_and_names_its_entry(condition, arguments):
    call = replace(call_of(), arguments=json.dumps(json.loads(call_of().arguments) | arguments))
    when = f'when = "{condition}"'
    for text in (free("odd", when), rule("odd", when, 'deny = "No."') + free(), free() + limit("odd", when, "max = 9")):
        assert '"odd" could not be applied' in needs(call, text)


def test_a_call_is_past_a_limit_only_when_the_total_with_it_is_over_the_maximum():
    text = free() + limit("fees", 'sum = "args.fee"', "max = 0.3")
    assert needs(call_of(fee="0.2"), text, total=Total(Decimal("0.1"))) == []
    assert needs(call_of(fee="0.2"), text, total=Total(Decimal("0.1"), Decimal("0.01"))) == (
        'limit "fees" allows 0.3 in 24h, and this would make it 0.31, of which 0.01 only waits for approval'
    )
    assert 'limit "fees" could not be applied' in needs(call_of(fee="-0.01"), text)


def test_every_limit_that_matches_adds_its_seats_to_the_rules():
    text = (
        REFUNDS
        + limit("count", "max = 0", "approve = { finance = 1 }")
        + limit("sum", 'sum = "args.cents"', "max = 10", "approve = 1", tools="re*")
        + limit("not theirs", "max = 0", 'by = ["finance"]')
        + limit("not now", "max = 0", 'when = "args.cents < 0"')
    )
    assert needs(call_of(cents=9000), text) == [[("finance", 1), ("finance", 1), ("admin", 1)]]


def test_per_ignores_case_and_outer_spaces():
    text = free() + limit("each", 'per = "args.order"', "max = 1")
    charges = [verdict_on(call_of(order=order), text).charges for order in ("Straße 1", " STRASSE 1\t", "Straße 2")]
    assert charges[0] == charges[1] != charges[2]


def granted(holder=SAM):
    digest, route = policy_of(REFUNDS).rule_named("large").digest, call_of().origin.route
    people = {"holder": Person(holder, ""), "giver": Person(FAY, "")}
    return lambda: [Grant(id="g", route=route, tool="refund", rule="large", rule_digest=digest, expires_at=0, **people)]


def test_a_grant_holds_only_for_its_person_its_rule_and_while_its_giver_has_the_role():
    call, card = call_of(cents=9000), [[("finance", 1)]]
    assert needs(call, REFUNDS, grants=granted()) == needs(call, REFUNDS, grants=granted(SAM_ON_SLACK)) == []
    assert needs(call, REFUNDS, grants=granted(NOBODY)) == card
    assert needs(call, REFUNDS.replace("1h", "2h"), grants=granted()) == card
    assert needs(call, policy_of(REFUNDS, ROLES.replace(f'"{FAY}", ', "")), grants=granted()) == card


def test_limits_and_the_guard_apply_under_a_grant():
    past = REFUNDS + limit("none", "max = 0", "approve = 1")
    assert needs(call_of(cents=9000), past, grants=granted()) == [[("admin", 1)]]
    assert needs(call_of(cents=9000, exposure=Exposure("refund it")), REFUNDS, grants=granted()) == [[("finance", 1)]]
    assert needs(call_of(cents=9000, exposure=Exposure("refund A-10001")), REFUNDS, grants=granted()) == []
