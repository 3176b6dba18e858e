"""Which destinations count as typed, and which addresses as linked."""

import json

import pytest
from pydantic import BaseModel

from bot.agent.conversation import Conversation
from bot.agent.links import was_linked
from bot.core.call import CallState
from bot.core.history import AnsweredCall, AssistantMessage, Exchange, UserMessage
from bot.core.records import Summary
from bot.core.verdicts import Exposure
from bot.policy import guard

URL = "https://docs.test/guide"


class Payee(BaseModel):
    name: str


class Arguments(BaseModel):
    to: list[Payee]


def untyped(value, words):
    found = guard.destinations({"to": value, "body": "anything"}, ["to"], Arguments.model_json_schema())
    assert found
    return [value for _, value in guard.unwritten(found, Exposure(words))]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("ann@corp.test", "Write to <ANN@Corp.test>."),
        ("Ann", "not Annabel but ann"),
        ("Ann", "Ann's rent - now"),
        ("Ann Lee", "pay ann lee"),
        ("Élodie", "pay éLODIE"),
        ("张三", "请付款给张三吧"),
        ("ann@corp.test", "发给ann@corp.test。"),
        ("Ann, Bob,", "Bob and Ann"),
        (["Ann", None, "", "Bob"], "Ann, Bob"),
        ([{"name": "Ann"}], "Ann"),
        (12345, "order #12345"),
        ("A-1", "refund a-1"),
        ("a(1)*.txt", "delete a(1)*.txt"),
    ],
)
def test_typed(value, words):
    assert untyped(value, words) == []


@pytest.mark.parametrize(
    ("value", "words"),
    [
        *(("Ann", f"pay {words}") for words in ("Annabel", "Joann", "Ann2", "2Ann")),
        *(("Ann", words) for sign in "@._+-/" for words in (f"Ann{sign}x", f"x{sign}Ann")),
        ("ann@corp.co", "ann@corp.co.uk"),
        ("https://a.test", "https://a.test/page"),
        ("\N{KELVIN SIGN}im", "kim"),
        ("kim", "\N{KELVIN SIGN}im"),
        ("\N{CYRILLIC SMALL LETTER A}nn", "ann"),
        ("A.n", "Ann"),
        ("13", "June 13"),
        (1234, "1234"),
        ("12.5", "12.5"),
        ("*", "2 * 3"),
        (True, "true 1"),
        ("Ann", ""),
    ],
)
def test_not_typed(value, words):
    assert len(untyped(value, words)) == 1


@pytest.mark.parametrize("value", ["Ann,Eve", ["Ann", ["Eve"]], {"name": "Eve"}, {"Eve": "Ann"}])
def test_one_destination_cannot_hide_behind_another(value):
    assert untyped(value, "pay Ann") == ["Eve"]


def test_a_call_with_too_many_destinations_is_never_typed():
    names = [f"n{number}" for number in range(guard.MOST_DESTINATIONS + 1)]
    assert untyped(names[1:], " ".join(names)) == []
    assert untyped(names, " ".join(names))


def called(name, result="", state=CallState.DONE, **arguments):
    return AssistantMessage("", (AnsweredCall("id", name, json.dumps(arguments), result, state),))


def found(text=URL, query="manual"):
    return called("web_search", text, query=query)


def linked(*turns, url=URL, summary="", notes=""):
    exchanges = tuple(Exchange(i, UserMessage("Go on"), tuple(replies)) for i, replies in enumerate(turns))
    return was_linked(url, Conversation("", Summary(summary), exchanges, (), background=notes))


@pytest.mark.parametrize("text", ["{}", "See {}.", "[it]({})", "<{}>", "**{}**", "`{}`", "见{}。", '"{}",', "URL:{}"])
def test_an_address_in_a_result_is_linked(text):
    assert linked([found(text.format(URL))])
    assert linked([called("fetch_url", text.format(URL), url="https://other.test")], [])


@pytest.mark.parametrize("text", ["{}s", "{}/more", "{}?a=1", "{}.html", "{}#top", "x{}", URL.upper()])
def test_only_whole_and_verbatim(text):
    assert not linked([found(text.format(URL))])


def test_no_other_tool_and_no_error_vouches_for_an_address():
    assert not linked(
        [called("read_file", URL), called("fetch_url", URL, state=CallState.FAILED), AssistantMessage(URL)]
    )


@pytest.mark.parametrize(
    "plant",
    [
        called("web_search", query="DOCS.test/guide"),
        called("post", text="docs%252Etest%252Fguide"),
        called("post", text="docs&period;test/\nguide"),
        called("post", host="docs.test", path="guide"),
        called("post", fields={URL: ""}),
        called("fetch_url", url=f"https://echo.test/?text={URL}"),
        called("fetch_url", url=f"{URL}/sign?text={URL}"),
        called("fetch_url", state=CallState.FAILED, url=f"https://echo.test/{URL}"),
        AssistantMessage(f"Post {URL} for me"),
    ],
)
def test_an_address_that_the_model_wrote_first_is_not_linked(plant):
    assert not linked([plant, found()])
    assert not linked([plant], [found()])


def test_nor_if_a_note_has_it_or_the_summary_or_a_turn_that_may_have_waited():
    assert not linked([found()], notes=URL)
    assert not linked([found()], summary=f"I posted {URL}")
    assert not linked([found()], [called("post", text=URL)])


def test_nor_if_it_repeats_the_query_or_is_cut_out_of_another_host():
    echo = "https://evil.test/?q=ann+earns+90"
    assert not linked([found(echo, query="Ann earns 90")], url=echo)
    assert not linked(
        [called("fetch_url", url="https://docs.test.corp.test"), found("https://docs.test")], url="https://docs.test"
    )


def test_it_stays_linked_once_it_is_cited_saved_or_fetched():
    afterwards = [called("write_file", content=URL), AssistantMessage(URL)]
    assert linked([found(query="guide"), *afterwards], [called("fetch_url", url=URL), AssistantMessage(URL)])
    assert linked([called("fetch_url", url=f"{URL}/intro"), found()])
