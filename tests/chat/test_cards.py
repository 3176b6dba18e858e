"""What a card shows."""

import json
import unicodedata
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.chat.cards import Standing, lay_out
from bot.core.call import Call, CallState, Card, Origin
from bot.core.records import Person, Route, Voter
from bot.core.verdicts import Seats, Verdict
from bot.core.visible import literal, visible
from bot.platforms.slack.adapter import Slack
from bot.platforms.telegram.adapter import Telegram
from bot.policy.policy import Policy
from bot.policy.votes import Tally
from bot.settings.chat import ChatSettings
from tests.support.fake_telegram import Refusal
from tests.support.stage import ADMIN, SLACK_ADMIN, USER, pay

ASKER = Person("telegram:101", "Ann")
ORIGIN = Origin("turn", "t", Route("telegram", "-1", private=False, title="Ops"), ASKER, "Pay Bob")
POLICY = Policy(ChatSettings.load({"BOT_TIMEZONE": "Asia/Shanghai", "BOT_ADMINS": "telegram:1"}), ["telegram"])
CARD = Card("c", Route("telegram", "1"), "en", can_decide=True, can_cancel=False)


def parts(arguments, origin=ORIGIN, state=CallState.WAITING, **fields):
    fields |= {"arguments": json.dumps(arguments), "state": state, "expires_at": 1_900_000_000}
    call = Call(id="abcdef123", origin=origin, tool="pay", verdict=Verdict(((Seats("admin", 2),),)), **fields)
    request = Standing(
        call, [Voter("slack:U2", "Cy")], Tally(2, 1, Counter(admin=1)), POLICY, "", [Person("telegram:1", "Di")], 7
    )
    return lay_out(request, CARD, Telegram.capabilities)


def test_a_card_says_who_where_what_and_until_when():
    (card,) = parts({"payee": "Bob", "cents": 4200, "tags": ["a"]})
    assert card.text.splitlines() == [
        'pay payee="Bob" cents=4200 tags=["a"]',
        "Request abcdef: pay",
        "",
        'payee: "Bob"',
        "cents: 4200",
        'tags: ["a"]',
        "",
        "Asked by Ann (telegram:101) in Ops (telegram:-1)",
        'Message: "Pay Bob"',
        "",
        "⏳ Waiting for approval (1 of 2). Expires 2030-03-18 01:46 Asia/Shanghai.",
        "Still needed: admin × 1.",
        "Waits for Di (telegram:1) and 7 more.",
        "Approved so far by Cy (slack:U2).",
        'To deny with a reason, reply to this card with "deny" and the reason.',
    ]
    assert card.text[slice(*card.verbatim)] == 'payee: "Bob"\ncents: 4200\ntags: ["a"]'


def test_several_lines_are_shown_as_lines_that_cannot_pass_for_the_card():
    (card,) = parts({"memo": "Hello\ncents: 1\n\n✅ Approved\r"}, preview="old\nnew")
    assert card.text[slice(*card.verbatim)].split("\n") == [
        *("memo:", "│ Hello", "│ cents: 1", "│ ", "│ ✅ Approved\\r"),
        *("", "— Preview —", "│ old", "│ new"),
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\u202eb", r'"a\u202eb"'),
        ("a\u030a\u0333\u033f", r'"a\u030a\u0333\u033f"'),  # Telegram deletes these.
        ("a\\u202eb", r'"a\\u202eb"'),
        ("\u200b\u00a0\u3164\ufe0f\x7f\u2028", r'"\u200b\u00a0\u3164\ufe0f\u007f\u2028"'),
        ("\U000e0041", r'"\udb40\udc41"'),
        ('x"\ncents: 1', r'"x\"\ncents: 1"'),
        ("中文 é 😀", '"中文 é 😀"'),
    ],
)
def test_what_cannot_be_seen_is_spelled_out(text, shown):
    assert literal(text) == shown


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(value=st.text(), repeats=st.sampled_from([1, 40, 900]), words=st.text(), state=st.sampled_from(CallState))
def test_any_argument_is_shown_whole_and_plainly_before_the_buttons(value, repeats, words, state):
    origin = replace(ORIGIN, message=words * 30, sender=replace(ASKER, name=words * 30))
    *ahead, card = parts({"memo": value * repeats}, origin, state, result=value * repeats)
    exact = "".join(part.text[slice(*part.verbatim)] for part in (*ahead, card) if part.verbatim)
    lines = "".join(f"\n│ {visible(line)}" for line in (value * repeats).split("\n"))
    assert f"memo:{lines if chr(10) in value else ' ' + literal(value * repeats)}" in exact
    assert json.loads(literal(value)) == value
    assert not any(part.buttons for part in ahead)
    for part in (*ahead, card):
        assert len(part.text) <= min(Telegram.capabilities.text, Slack.capabilities.text)
        assert not [c for c in part.text if unicodedata.category(c) in ("Cf", "Cc", "Zl") and c != "\n"]


async def test_a_long_argument_reaches_both_platforms_whole_before_approve_does(both):
    memo = "<b>x</b> *y* <!channel> " + "word " * 1200 + "TAIL-MARK"
    both.telegram.say(USER, both.model.question([pay("Ann", memo=memo)]).text)
    for platform, chat in ((both.telegram, ADMIN), (both.slack, f"D{SLACK_ADMIN}")):
        card = await both.card("", chat)
        *ahead, last = platform.seen(chat)
        text = "".join(message.text for message in ahead)
        assert last is card
        assert "<b>x</b> *y* <!channel>" in text
        assert text.count("word") == 1200
        assert "TAIL-MARK" in text
        assert "seconds: 0" in text
    assert not any("<!channel>" in message.markup for message in both.slack.messages.values())


async def test_no_button_is_offered_if_part_of_the_arguments_was_refused(both):
    both.telegram.refuse_next["sendMessage"] = [Refusal(400, "Bad Request: chat not found", fault=False)] * 2
    await both.slack.say(SLACK_ADMIN, both.model.question([pay("Ann", memo="x" * 6000)]).text)
    await both.until(lambda: not both.telegram.refuse_next["sendMessage"])
    await both.ask(user=ADMIN)
    assert len(both.telegram.seen(ADMIN)) == 1


async def test_arguments_too_long_to_check_never_reach_an_admin(bot):
    assert "too long for an admin" in await bot.call("ledger_pay", payee="Ann", amount=1, memo="x" * 41_000)
