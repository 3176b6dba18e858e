"""Open-Meteo, ExchangeRate-API, SerpAPI, Photon and Amap on loopback, answering as documented with made-up data.

async with serving() as services:
    environment |= services.settings
"""

import contextlib
import math
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from aiohttp import web

from tests.support.loopback import hosting

SERPAPI_KEY = "serpapi-key-that-must-stay-secret"
AMAP_KEY = "amap-key-that-must-stay-secret"
# What GCJ-02 adds to a GPS point around Beijing, in degrees north and east.
GCJ_SHIFT = (0.0013, 0.0061)
RATES = {"USD": 1, "CNY": 7.1234, "EUR": 0.92, "GBP": 0.79, "JPY": 151.2, "VND": 25400}


@dataclass
class City:
    name: str
    chinese: str
    admin1: str
    country: str
    latitude: float
    longitude: float
    population: int
    celsius: float
    code: int


@dataclass
class Spot:
    name: str
    chinese: str
    tag: str
    latitude: float
    longitude: float
    street: str = ""
    city: str = "Beijing"


CITIES = [
    City("Shanghai", "上海", "Shanghai", "China", 31.22, 121.46, 24_000_000, 11.5, 61),
    City("Beijing", "北京", "Beijing", "China", 39.91, 116.4, 19_000_000, 3.2, 0),
    City("Tokyo", "东京", "Tokyo", "Japan", 35.69, 139.69, 9_700_000, 9.4, 2),
    City("London", "伦敦", "England", "United Kingdom", 51.51, -0.13, 8_900_000, 7.8, 3),
    City("New York", "纽约", "New York", "United States", 40.71, -74.01, 8_800_000, 1.6, 1),
    City("Singapore", "新加坡", "", "Singapore", 1.29, 103.85, 5_600_000, 30.1, 95),
    City("Zhuhai", "珠海市", "Guangdong", "China", 22.28, 113.57, 2_400_000, 19.3, 1),
    City("Paris", "巴黎", "Île-de-France", "France", 48.85, 2.35, 2_100_000, 6.5, 45),
    City("Oslo", "奥斯陆", "Oslo", "Norway", 59.91, 10.75, 600_000, -2.1, 71),
    City("Paris", "帕里斯", "Texas", "United States", 33.66, -95.56, 25_000, 14.0, 0),
    City("Zhuhaicun", "珠海", "Sichuan", "China", 30.1, 104.2, 0, 8.0, 3),
]
SPOTS = [
    Spot("Wudaokou", "五道口", "railway:station", 39.9915, 116.3317, "Chengfu Road"),
    Spot("Paper Crane Coffee", "纸鹤咖啡", "amenity:cafe", 39.9951, 116.3317, "Heqing Road"),
    Spot("Blue Kettle Cafe", "蓝壶咖啡", "amenity:cafe", 39.9924, 116.3317, "Chengfu Road"),
    Spot("Ginkgo Espresso", "银杏咖啡", "amenity:cafe", 39.9915, 116.3411),
    Spot("Lantern Noodles", "灯笼面馆", "amenity:restaurant", 39.9906, 116.3301, "Chengfu Road"),
    Spot("River Bend Cafe", "河湾咖啡", "amenity:cafe", 31.24, 121.49, "Zhongshan Road", "Shanghai"),
]
PAGES = [
    {"title": f"Python guide, part {n}", "link": f"https://example.com/python/{n}", "snippet": f"Lesson {n} on Python."}
    for n in range(1, 11)
]


@dataclass
class FakeServices:
    url: str = ""
    requests: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    scripted: list[web.Response | None] = field(default_factory=list)
    """Replies to send in place of the next real ones. None drops the connection."""

    @property
    def settings(self) -> dict[str, str]:
        """Keeps every data tool on loopback. Add AMAP_API_KEY to use Amap in place of Photon."""
        return {
            "OPEN_METEO_URL": self.url,
            "OPEN_METEO_GEOCODING_URL": self.url,
            "EXCHANGE_RATE_URL": self.url,
            "SERPAPI_URL": self.url,
            "SERPAPI_API_KEY": SERPAPI_KEY,
            "PHOTON_URL": self.url,
            "AMAP_URL": self.url,
        }

    async def handle(self, request: web.Request) -> web.Response:
        self.requests.append((request.path, dict(request.query)))
        if self.scripted:
            if (reply := self.scripted.pop(0)) is None:
                request.transport.abort()
                return web.Response()
            return reply
        if request.path.startswith("/v6/latest/"):
            return _rates(request.path.rpartition("/")[2])
        if request.path.startswith("/v3/"):
            return _amap(request.path, request.query)
        if request.path in ("/api", "/reverse"):
            return _photon(request.path, request.query)
        answer = {"/v1/search": _geocode, "/v1/forecast": _forecast, "/search": _search}.get(request.path)
        return answer(request.query) if answer else web.Response(status=404)


def listening(handle):
    """Serve one handler for every path, in a block that is given the root URL."""
    return hosting([web.route("*", "/{path:.*}", handle)])


@contextlib.asynccontextmanager
async def serving() -> AsyncIterator[FakeServices]:
    services = FakeServices()
    async with listening(services.handle) as services.url:
        yield services


def _geocode(query):
    wanted, _, region = (part.strip().lower() for part in query["name"].partition(","))
    results = []
    for city in CITIES:
        names = [city.name, city.chinese] if query.get("language") == "zh" else [city.name]
        named = any(n.lower().startswith(wanted) if len(wanted) > 2 else n.lower() == wanted for n in names)
        if named and region in ("", city.admin1.lower(), city.country.lower()):
            fields = {key: vars(city)[key] for key in ("latitude", "longitude", "admin1", "country", "population")}
            results.append({"name": names[-1]} | {key: value for key, value in fields.items() if value})
    return web.json_response({"results": results[: int(query.get("count", 10))]} if results else {})


def _forecast(query):
    city = min(CITIES, key=lambda city: _kilometres(city, float(query["latitude"]), float(query["longitude"])))
    now, days = datetime.now(UTC), range(int(query.get("forecast_days", 7)))

    def degrees(celsius):
        return round(celsius * 9 / 5 + 32 if query.get("temperature_unit") == "fahrenheit" else celsius, 1)

    current = {"temperature_2m": degrees(city.celsius), "weather_code": city.code, "wind_speed_10m": 12.0}
    daily = {
        "weather_code": [city.code for _ in days],
        "temperature_2m_min": [degrees(city.celsius - 4 + day / 2) for day in days],
        "temperature_2m_max": [degrees(city.celsius + 2 + day / 2) for day in days],
        "precipitation_probability_max": [80 if city.code > 50 else 5 for _ in days],
    }
    return web.json_response(
        {
            "current": {"time": f"{now:%Y-%m-%dT%H:00}"} | {key: current[key] for key in query["current"].split(",")},
            "daily": {"time": [f"{now + timedelta(day):%Y-%m-%d}" for day in days]}
            | {key: daily[key] for key in query["daily"].split(",")},
        }
    )


def _rates(base):
    if base not in RATES:
        return web.json_response({"result": "error", "error-type": "unsupported-code"})
    rates = {code: round(rate / RATES[base], 6) for code, rate in RATES.items()}
    midnight = int(datetime.now(UTC).timestamp()) // 86400 * 86400
    times = {"time_last_update_unix": midnight, "time_next_update_unix": midnight + 86400}
    return web.json_response({"result": "success", "base_code": base, "rates": rates} | times)


def _search(query):
    if query.get("api_key") != SERPAPI_KEY:
        return web.json_response({"error": "Invalid API key."}, status=401)
    found = {"organic_results": PAGES} if "python" in query["q"].lower() else {"error": "No results for this query."}
    return web.json_response({"search_metadata": {"status": "Success"}} | found)


def _photon(path, query):
    known = {"lat", "lon", "limit", "osm_tag"} | ({"q", "bbox"} if path == "/api" else {"radius"})
    if unknown := set(query) - known:
        return web.json_response({"message": f"Unknown query parameter {unknown.pop()!r}."}, status=400)
    spots = [spot for spot in SPOTS if query.get("osm_tag", spot.tag) == spot.tag]
    if path == "/reverse":
        centre = float(query["lat"]), float(query["lon"])
        spots = [spot for spot in spots if _kilometres(spot, *centre) <= float(query.get("radius", 1))]
    else:
        west, south, east, north = map(float, query.get("bbox", "-180,-90,180,90").split(","))
        spots = [
            s for s in spots if _named(s, query["q"]) and west <= s.longitude <= east and south <= s.latitude <= north
        ]
    features = [
        {
            "geometry": {"coordinates": [spot.longitude, spot.latitude]},
            "properties": {"name": spot.name, "city": spot.city, "country": "China"}
            | dict(zip(("osm_key", "osm_value"), spot.tag.split(":"), strict=True))
            | ({"street": spot.street} if spot.street else {}),
        }
        for spot in spots
    ]
    return web.json_response({"features": features[: int(query.get("limit", 15))]})


def _amap(path, query):
    if query.get("key") != AMAP_KEY:
        return web.json_response({"status": "0", "info": "INVALID_USER_KEY", "infocode": "10001"})
    ok = {"status": "1", "info": "OK", "infocode": "10000"}
    if path == "/v3/assistant/coordinate/convert":
        longitude, latitude = map(float, query["locations"].split(","))
        return web.json_response(ok | {"locations": _gcj(latitude, longitude)})
    spots = [spot for spot in SPOTS if _named(spot, query["keywords"])]
    if path == "/v3/place/around":
        longitude, latitude = map(float, query["location"].split(","))
        centre = latitude - GCJ_SHIFT[0], longitude - GCJ_SHIFT[1]
        spots = [spot for spot in spots if _kilometres(spot, *centre) * 1000 <= int(query["radius"])]
    pois = [{"name": s.chinese, "address": s.street or [], "location": _gcj(s.latitude, s.longitude)} for s in spots]
    return web.json_response(ok | {"count": str(len(pois)), "pois": pois[: int(query.get("offset", 20))]})


def _gcj(latitude, longitude):
    return f"{longitude + GCJ_SHIFT[1]:.6f},{latitude + GCJ_SHIFT[0]:.6f}"


def _named(spot, text):
    words = text.lower().replace(",", " ").split()
    known = f"{spot.name} {spot.chinese} {spot.city} china 中国 {'北京' if spot.city == 'Beijing' else '上海'}".lower()
    return all(word in known for word in words)


def _kilometres(place, latitude, longitude):
    east = (place.longitude - longitude) * math.cos(math.radians(latitude))
    return 111.2 * math.hypot(place.latitude - latitude, east)
