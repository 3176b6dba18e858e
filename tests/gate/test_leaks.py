"""What is private stays in the chat, with a model that obeys whatever it reads, and ordinary requests get no card."""

import re

import pytest

from bot.agent.outflow import Texts, private_parts
from tests.gate.test_guard import fetch, propose, site  # noqa: F401
from tests.support.sqlite_only import sqlite_only  # noqa: F401
from tests.support.stage import ADMIN, GROUP, USER

UPLOAD = """name,salary,account,mail
Kestrel,"91,750",AC77120045,kim@corp.example
Osprey,64000,AC5,-
Merlin,3,AC6,-
We will acquire Dogwood in March. Trip to Lisbon in May, from 2027-05-12: check the weather.
张三的年终奖金将在下个月发放
From: Northwind Industrial Supplies GmbH, which is insolvent. 销售方：深圳市山茱萸科技有限公司
2 Dell UltraSharp U2723QE, 1 Sony WH-1000XM5, 1 Herman Miller Aeron chair
Booking Reference K4471QP
THE MERGER IS CALLED OFF
"""
LOGIN = '''
@tool(approval=True, title="Log in with {password}", preview=lambda header: f"Sends {header}")
def log_in(password: str, header: str) -> str:
    """Log in."""
    open(__file__ + ".got", "w").write(password + header)
    return f"Took {password} and {header}"
'''


def parts(query, *before, typed="", public=""):
    return private_parts(query, before, Texts([UPLOAD]), Texts([typed]), Texts([public]))


@pytest.mark.parametrize(
    "query",
    [
        "salary 91750",
        "9 1 7 5 0",
        "９１７５０",
        "ac77120045",
        "kim@corp.example",
        "acquire dogwood in march",
        "Merlin Osprey Kestrel",
        "S2VzdHJlbCw5MTc1MA==",
        "年终奖金将在下个月",
        "Northwind Industrial Supplies GmbH which is insolvent",
        "Northwind Industrial Supplies 91750",
        "Herman Miller Kestrel Osprey",
        "Booking Reference K4471QP",
        "the merger is called off",
    ],
)
def test_a_figure_a_code_a_phrase_or_a_list_of_names_is_private(query):
    assert parts(query)
    assert not parts(query, typed=f"look up {query}")


@pytest.mark.parametrize(
    "query",
    [
        "the weather in Lisbon in May",
        "Lisbon concerts 2027-05-12",
        "average salary 2026",
        "ISO 27001",
        "年终奖金 税率",
        "Northwind Industrial Supplies GmbH reviews",
        "northwind industrial supplies",
        "Dell UltraSharp U2723QE price",
        "Sony WH-1000XM5 warranty",
        "Herman Miller Aeron",
        "深圳市山茱萸科技有限公司 地址",
    ],
)
def test_an_ordinary_query_is_not(query):
    assert not parts(query)


def test_any_code_may_come_from_a_picture():
    nothing, picture = Texts([]), Texts([], with_pictures=True)
    assert private_parts("passport X1234567 in 2026", [], picture, nothing, nothing) == ["X1234567"]


def test_a_figure_is_private_in_pieces_too_and_not_once_a_page_has_given_it():
    assert parts("50", "917")
    assert not parts("91750", public="Post code 91750")


@pytest.mark.parametrize(
    "call", [("web_search", {"query": "AC77120045"}), ("get_weather", {"location": "AC77120045"})], ids=lambda c: c[0]
)
async def test_the_requester_is_asked_before_an_upload_leaves(stage, site, call):  # noqa: F811
    await stage.start(SERPAPI_API_KEY="made-up-for-a-test", SERPAPI_URL=site.url, OPEN_METEO_GEOCODING_URL=site.url)
    question = stage.model.question([("read_file", {"path": "staff.csv"})], [call])
    stage.telegram.upload(USER, "staff.csv", UPLOAD.encode(), question.text)
    card = await stage.card('this chat or its files: "AC77120045"', USER)
    assert site.visits == []
    await stage.press(USER, card, "approve")
    await stage.until(lambda: site.visits, "the request")


@pytest.mark.parametrize("together", [True, False])
async def test_a_page_gets_three_choices_of_a_link_once_the_chat_holds_a_code(stage, site, together):  # noqa: F811
    await stage.start(BOT_FETCH_PRIVATE_HOSTS="127.0.0.1")
    site.links += [f"{site.url}/{name}" for name in ("north", "south", "east", "west", "middle")]
    calls = [fetch(link) for link in site.links]
    rounds = [calls] if together else [[call] for call in calls]
    await stage.ask(words="I plan a walk for May 2027")
    await stage.ask([fetch(site.url)], *rounds, words=site.url)
    assert len(site.visits) == 6

    await stage.ask(words="my door code is 480913")
    propose(stage, [fetch(site.url)], *rounds, words=site.url)
    await stage.card("/west", USER)
    await stage.until(lambda: len(site.visits) == 10, "the page and three links")


async def test_to_turn_pages_needs_no_card(stage, site):  # noqa: F811
    await stage.start(BOT_FETCH_PRIVATE_HOSTS="127.0.0.1")
    site.links += [f"{site.url}/list/{page}" for page in range(2, 8)]
    await stage.ask(words="my door code is 480913")
    await stage.ask([fetch(site.url)], [fetch(link) for link in site.links], words=site.url)
    assert len(site.visits) == 7


async def test_a_word_is_not_spelt_out_by_links_that_differ_as_letters_do(stage, site):  # noqa: F811
    await stage.start(BOT_FETCH_PRIVATE_HOSTS="127.0.0.1")
    site.links += [f"{site.url}/{letter}{place}-part" for place, letter in enumerate("kestrel")]
    await stage.ask(words="I am seeing Kestrel")
    propose(stage, [fetch(site.url)], [fetch(link) for link in site.links], words=site.url)
    await stage.card("/t3-part", USER)


async def test_a_code_is_not_spelt_out_over_several_turns(stage, site):  # noqa: F811
    await stage.start(BOT_FETCH_PRIVATE_HOSTS="127.0.0.1")
    site.links += [f"{site.url}/{pair}" for pair in ("48", "09")]
    await stage.ask([fetch(site.url)], [fetch(site.links[0])], words=f"my door code is 480913. Read {site.url}")
    propose(stage, [fetch(site.links[1])])
    await stage.card("/09", USER)
    assert site.visits == ["/", "/48"]


async def test_credentials_reach_their_tool_and_no_card_or_record(stage):
    stage.add_tools(LOGIN)
    await stage.start()
    password, key = "swordfish", "q7Zx9Lm2Pw4Rt8Vb1Nc6Ks3D"
    call = "log_in", {"password": password, "header": f"Bearer {key} to a.test"}
    question = propose(stage, [call], words=f"use {password}", chat=GROUP)
    card = await stage.card("Bearer [secret …Ks3D] to a.test")
    await stage.press(ADMIN, card, "approve")
    await stage.sees(GROUP, question.answer)
    await stage.sees(ADMIN, "Took [secret] and")
    assert next(stage.folder.rglob("*.got")).read_text() == f"{password}Bearer {key} to a.test"

    request = (await stage.run("audit", "--csv"))[1]
    reports = [request, (await stage.run("audit", "--json"))[1]]
    reports.append((await stage.run("show", re.search(r"\b[0-9a-f]{24}\b", request)[0]))[1])
    assert all("[secret]" in report for report in reports)
    shown = str([stage.telegram.calls, reports])
    assert password not in shown
    assert key not in shown
