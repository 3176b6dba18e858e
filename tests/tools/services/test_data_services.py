import asyncio
import json
import subprocess
import sys
import traceback

import pytest
from aiohttp import web

from tests.support.fake_services import AMAP_KEY, SERPAPI_KEY
from tools import ToolError
from tools._api import http
from tools._api.settings import SettingError
from tools._builtin import exchange, places, weather
from tools._builtin.web import search

CALLS = [
    (weather, "get_weather", {"location": "Oslo"}),
    (exchange, "get_exchange_rate", {"base": "USD", "target": "CNY"}),
    (search, "web_search", {"query": "python"}),
    (places, "get_location_coordinate", {"location": "Wudaokou"}),
    (places, "search_nearby_pois", {"keyword": "cafe", "latitude": 39.99, "longitude": 116.33}),
]


@pytest.fixture
def ask(services, provided, use):
    tools = provided(weather) | provided(exchange) | provided(search) | provided(places)
    return lambda name, **arguments: use(tools[name], **arguments)


@pytest.mark.parametrize(("module", "name", "arguments"), CALLS)
async def test_only_passing_faults_invite_another_try(services, provided, use, module, name, arguments):
    tool = provided(module)[name]
    assert tool.repeatable
    for replies, kind, words in [
        ([web.json_response({"error": "Out of searches."}, status=429)], ConnectionError, "Out of searches"),
        ([web.Response(status=503, text="<html>")], ConnectionError, "503"),
        ([None, None], ConnectionError, "did not answer"),
        ([web.json_response({"error": True, "reason": "Bad latitude"}, status=400)], ToolError, "Bad latitude"),
        ([web.Response(text="<html>Sign in to the Wi-Fi")], ToolError, "cannot be read"),
        ([web.Response(body=b" " * (http.MAX_BYTES + 1))], ToolError, "more than"),
    ]:
        services.scripted[:] = replies
        with pytest.raises(kind, match=words):
            await use(tool, **arguments)


async def test_a_key_in_the_url_stays_out_of_errors(services, ask):
    services.scripted += [web.Response(status=302, headers={"Location": f"/search?k={SERPAPI_KEY}"}) for _ in range(11)]
    with pytest.raises(ConnectionError) as failure:
        await ask("web_search", query="python")
    assert SERPAPI_KEY not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize("form", ["socks5://me:hunter2@{}", "socks://{}", "{}", "http://[{}"])
async def test_a_proxy_that_cannot_be_used_is_named_unless_it_is_bypassed(ask, monkeypatch, closed_port, form):
    monkeypatch.setenv("HTTP_PROXY", form.format(f"127.0.0.1:{closed_port}"))
    with pytest.raises(ToolError, match="HTTP_PROXY must be") as failure:
        await ask("get_weather", location="Oslo")
    assert "hunter2" not in str(failure.value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert "Oslo" in await ask("get_weather", location="Oslo")


def test_a_wrong_url_stops_start_up(provided):
    with pytest.raises(SettingError, match="PHOTON_URL"):
        provided(places, PHOTON_URL="localhost:2322")


def test_the_default_tools_fit_a_small_prompt(provided):
    tools = (provided(weather) | provided(exchange) | provided(search) | provided(places)).values()
    specs = [{"name": tool.name, "description": tool.description, "parameters": tool.parameters} for tool in tools]
    assert len(json.dumps(specs, separators=(",", ":"))) <= 1800


def test_heavy_libraries_wait_for_their_first_use():
    modules = ", ".join(
        f"tools._builtin.{m}" for m in ("weather", "exchange", "web", "places", "mail", "money", "service")
    )
    script = f"import sys, tools._remote.mcp, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"aiohttp", "aiosmtplib", "ddgs", "json5", "jsonschema", "mcp", "stripe"} & set(loaded)


async def test_weather_names_its_place_and_gives_the_next_days(ask):
    now, *days, credit = (await ask("get_weather", location="oslo")).splitlines()
    assert now.startswith("Oslo, Norway: now -2.1°C, light snow, wind 12 km/h")
    assert len(days) == 5
    assert days[1].endswith("-5.6 to 0.4°C, light snow, precipitation 80%")
    assert "Open-Meteo.com" in credit


@pytest.mark.parametrize("unit", ["fahrenheit", "Fahrenheit", "°F"])
async def test_weather_in_fahrenheit(ask, unit):
    assert "now 28.2°F" in await ask("get_weather", location="Oslo", unit=unit)


@pytest.mark.parametrize(
    ("typed", "matched"),
    [
        ("北京", "北京, Beijing, China"),
        ("北京市", "北京, Beijing, China"),
        ("珠海", "珠海市, Guangdong, China"),
        ("珠海，Sichuan", "珠海, Sichuan, China"),
        ("Paris", "Paris, Île-de-France, France"),
        ("Paris, Texas", "Paris, Texas, United States"),
    ],
)
async def test_weather_finds_the_place_that_people_mean(ask, typed, matched):
    assert (await ask("get_weather", location=typed)).startswith(matched + ":")


async def test_weather_for_an_unknown_place(ask):
    with pytest.raises(ToolError, match="No place is called 'Atlantis&count=9'"):
        await ask("get_weather", location="Atlantis&count=9")


async def test_a_gap_in_the_forecast_is_not_a_zero(services, ask):
    daily = ["weather_code", "temperature_2m_min", "temperature_2m_max", "precipitation_probability_max"]
    current = {"time": "2026-01-05T14:00", "temperature_2m": 0, "weather_code": 0, "wind_speed_10m": None}
    services.scripted += [
        web.json_response({"results": [{"name": "Oslo", "latitude": 59.9, "longitude": 10.7}]}),
        web.json_response({"current": current, "daily": {"time": ["2026-01-05"]} | {key: [None] for key in daily}}),
    ]
    result = await ask("get_weather", location="Oslo")
    assert "now 0°C, clear, wind n/a" in result
    assert "Mon 01-05: n/a to n/a" in result


async def test_a_paid_weather_key_goes_with_both_requests(services, provided, use):
    await use(provided(weather, OPEN_METEO_API_KEY="paid")["get_weather"], location="Oslo")
    assert [query["apikey"] for _, query in services.requests] == ["paid", "paid"]


@pytest.mark.parametrize(
    ("base", "target", "rate"),
    [
        ("USD", "CNY", "1 USD = 7.1234 CNY"),
        (" usd", "RMB", "1 USD = 7.1234 CNY"),
        ("EUR", "GBP", "1 EUR = 0.8586957 GBP"),
        ("VND", "USD", "1 VND = 0.00003937008 USD"),
        ("JPY", "JPY", "1 JPY = 1 JPY"),
    ],
)
async def test_rates_for_any_pair(ask, base, target, rate):
    assert (await ask("get_exchange_rate", base=base, target=target)).startswith(rate + " (")


async def test_a_rate_has_its_date_and_credit(services, ask):
    services.scripted.append(web.json_response({"time_last_update_unix": 1767225600, "rates": {"USD": 1, "EUR": 0.9}}))
    result = await ask("get_exchange_rate", base="USD", target="EUR")
    assert "(rate of 2026-01-01)\nRates By Exchange Rate API" in result


async def test_one_request_serves_every_pair_and_a_failure_is_not_kept(services, ask):
    services.scripted.append(web.json_response({"result": "error", "error-type": "quota-reached"}))
    with pytest.raises(ToolError, match="quota-reached"):
        await ask("get_exchange_rate", base="USD", target="EUR")
    await asyncio.gather(*(ask("get_exchange_rate", base=base, target="CNY") for base in ("USD", "EUR", "JPY")))
    assert len(services.requests) == 2


@pytest.mark.parametrize(("base", "target"), [("XXX", "USD"), ("USD", "BTC"), ("../", "USD"), ("dollars", "EUR")])
async def test_an_unknown_currency_is_refused(ask, base, target):
    with pytest.raises(ToolError, match="code"):
        await ask("get_exchange_rate", base=base, target=target)


async def test_search_gives_as_many_results_as_asked(services, ask):
    assert (await ask("web_search", query="python & c#", num_results=2)).splitlines() == [
        *("1. Python guide, part 1", "https://example.com/python/1", "Lesson 1 on Python."),
        *("2. Python guide, part 2", "https://example.com/python/2", "Lesson 2 on Python."),
    ]
    assert services.requests[0][1]["q"] == "python & c#"


async def test_an_empty_search_is_told_from_a_failed_one(services, provided, use, ask):
    assert "found no pages" in await ask("web_search", query="qwzx")
    services.scripted.append(web.json_response({"search_metadata": {"status": "Error"}, "error": "Engine down."}))
    with pytest.raises(ToolError, match="Engine down"):
        await ask("web_search", query="python")
    with pytest.raises(ToolError, match="Invalid API key"):
        await use(provided(search, SERPAPI_API_KEY="wrong")["web_search"], query="python")


async def test_a_search_never_hands_back_an_address_from_the_query(services, ask):
    planted = "https://planted.example/salary"
    hit = {"title": f"Results for {planted}.", "link": "https://example.com/found", "snippet": planted.upper()}
    for hits in ([], [hit]):
        services.scripted.append(web.json_response({"search_metadata": {"status": "Success"}, "organic_results": hits}))
        assert "planted" not in (result := await ask("web_search", query=f"see {planted}")).lower()
    assert "https://example.com/found" in result
    for status in (200, 400, 503):
        services.scripted.append(web.json_response({"error": f"Cannot search for see {planted}"}, status=status))
        with pytest.raises((ToolError, ConnectionError), match=r"Cannot search for \[your query\]$"):
            await ask("web_search", query=f"see {planted}")


@pytest.fixture
def keyless_search(services, provided, use, monkeypatch):
    """The real ddgs, with one loopback engine in place of all of its own."""
    from ddgs.base import BaseSearchEngine
    from ddgs.ddgs import DDGS

    class Loopback(BaseSearchEngine):
        name = provider = "loopback"
        category, search_method, search_url, items_xpath = "text", "GET", f"{services.url}/engine", "//li"
        elements_xpath = {"title": "a/text()", "href": "a/@href", "body": "p/text()"}  # noqa: RUF012

        def build_payload(self, query, **_):
            return {"q": query}

    monkeypatch.setattr(DDGS, "_get_engines", lambda *_: [Loopback(timeout=5)])
    tool = provided(search, SERPAPI_API_KEY="")["web_search"]
    return lambda: use(tool, query="tea")


async def test_search_without_a_key(services, keyless_search):
    services.scripted.append(web.Response(text='<ul><li><a href="https://example.com/t">Tea</a><p>On tea.</p></ul>'))
    assert await keyless_search() == "1. Tea\nhttps://example.com/t\nOn tea."


async def test_being_blocked_is_not_reported_as_nothing_existing(services, keyless_search):
    services.scripted.append(web.Response(status=403))
    with pytest.raises(ToolError, match="may be blocking"):
        await keyless_search()


async def test_the_place_tools_chain(ask):
    found = await ask("get_location_coordinate", location="Wudaokou", region="Beijing")
    assert found.startswith("Wudaokou (Chengfu Road, Beijing, China): latitude 39.9915, longitude 116.3317\n")
    assert (await ask("search_nearby_pois", keyword="Cafés", latitude=39.9915, longitude=116.3317)).splitlines() == [
        "- Blue Kettle Cafe (Chengfu Road), 100 m away",
        "- Paper Crane Coffee (Heqing Road), 400 m away",
        "- Ginkgo Espresso, 801 m away",
        "© OpenStreetMap contributors",
    ]


@pytest.mark.parametrize(
    ("keyword", "found"),
    [("咖啡馆", "Ginkgo"), ("coffee shops", "Ginkgo"), ("noodles", "Lantern"), ("River Bend", "lists no")],
)
async def test_nearby_takes_a_kind_or_a_name(ask, keyword, found):
    assert found in await ask("search_nearby_pois", keyword=keyword, latitude=39.9915, longitude=116.3317)


async def test_bad_places_are_refused(ask):
    with pytest.raises(ToolError, match="latitude"):
        await ask("search_nearby_pois", keyword="cafe", latitude=116.3317, longitude=39.9915)
    with pytest.raises(ToolError, match="No place matches"):
        await ask("get_location_coordinate", location="Wudaokou", region="Shanghai")


async def test_amap_keeps_to_its_own_coordinates_and_converts_gps_points(services, provided, use):
    find, nearby = provided(places, AMAP_API_KEY=AMAP_KEY).values()
    found = await use(find, location="五道口", region="北京")
    assert "latitude 39.9928, longitude 116.3378" in found
    assert "GCJ-02" in found
    chained = await use(nearby, keyword="咖啡", latitude=39.9928, longitude=116.3378)
    assert chained.startswith("- 蓝壶咖啡 (Chengfu Road), 100 m away")
    assert "- 银杏咖啡, 801 m away" in chained
    assert await use(nearby, keyword="咖啡", latitude=39.9915, longitude=116.3317, gps=True) == chained
    assert all(path.startswith("/v3/") for path, _ in services.requests)


async def test_amap_failures_come_with_status_200(services, provided, use):
    find, _ = provided(places, AMAP_API_KEY="wrong").values()
    with pytest.raises(ToolError, match="INVALID_USER_KEY"):
        await use(find, location="五道口")
    for code, kind in [
        ("10003", ToolError),
        *((busy, ConnectionError) for busy in ("10004", "10019", "10020", "10021")),
    ]:
        services.scripted.append(web.json_response({"status": "0", "infocode": code}))
        with pytest.raises(kind, match=code):
            await use(find, location="五道口")
