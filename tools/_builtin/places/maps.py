"""The map services, Photon and Amap. Each works in its own coordinate system."""

import math
import unicodedata
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BeforeValidator

from tools import ToolError
from tools._api import http

RADIUS_METRES = 2000
MATCHES = 3
NEARBY = 8
AMAP_BUSY = ("10004", "10014", "10015", "10016", "10019", "10020", "10021")  # Limits on rate, unlike the daily quota.
# Photon's text search matches names, so a kind of place must be asked for by its tag.
WORDS_BY_TAG = {
    "amenity:atm": "atm, cash machine, 取款机",
    "amenity:bank": "bank, 银行",
    "amenity:bar": "bar, 酒吧",
    "amenity:cafe": "cafe, coffee, coffee shop, coffeehouse, 咖啡, 咖啡馆, 咖啡店, 咖啡厅",
    "amenity:charging_station": "charging station, 充电站, 充电桩",
    "amenity:cinema": "cinema, movie theater, 电影院",
    "amenity:fast_food": "fast food, 快餐",
    "amenity:fuel": "fuel, gas station, petrol station, 加油站",
    "amenity:hospital": "hospital, 医院",
    "amenity:library": "library, libraries, 图书馆",
    "amenity:parking": "parking, car park, parking lot, 停车场",
    "amenity:pharmacy": "pharmacy, pharmacies, drugstore, 药店, 药房",
    "amenity:post_office": "post office, 邮局",
    "amenity:pub": "pub",
    "amenity:restaurant": "restaurant, food, 餐厅, 餐馆, 饭馆, 饭店, 美食",
    "amenity:school": "school, 学校",
    "amenity:toilets": "toilet, restroom, 厕所, 卫生间",
    "highway:bus_stop": "bus stop, 公交站",
    "leisure:fitness_centre": "gym, 健身房",
    "leisure:park": "park, 公园",
    "railway:station": "station, train station, subway, subway station, metro, metro station, 地铁, 地铁站, 火车站",
    "shop:bakery": "bakery, bakeries, 面包店",
    "shop:books": "bookshop, bookstore, 书店",
    "shop:convenience": "convenience store, 便利店",
    "shop:mall": "mall, shopping mall, 商场",
    "shop:supermarket": "supermarket, grocery, grocery store, 超市",
    "tourism:hotel": "hotel, 酒店, 宾馆",
    "tourism:museum": "museum, 博物馆",
}
TAGS = {word: tag for tag, words in WORDS_BY_TAG.items() for word in words.split(", ")}
METRES_PER_DEGREE = 111_195


@dataclass(frozen=True)
class Point:
    latitude: float
    longitude: float


@dataclass(frozen=True)
class Place:
    name: str
    address: str
    point: Point


class _Geometry(http.Reply):
    coordinates: tuple[float, float]


class _Properties(http.Reply):
    name: str = ""
    osm_value: str = "place"
    housenumber: str = ""
    street: str = ""
    city: str = ""
    state: str = ""
    country: str = ""


class _Feature(http.Reply):
    geometry: _Geometry
    properties: _Properties


class _Features(http.Reply):
    features: list[_Feature]


@dataclass(frozen=True)
class Photon:
    """Searches OpenStreetMap. Its coordinates are WGS-84, as a GPS gives them."""

    url: str
    credit = "© OpenStreetMap contributors"

    async def find(self, name: str, region: str) -> list[Place]:
        features = await self._get("/api", {"q": f"{name}, {region}" if region else name, "limit": MATCHES})
        return [_place(feature, with_region=True) for feature in features]

    async def near(self, keyword: str, centre: Point) -> list[Place]:
        query: dict[str, str | float] = {"lat": centre.latitude, "lon": centre.longitude, "limit": 20}
        if tag := _tag(keyword):
            features = await self._get("/reverse", query | {"osm_tag": tag, "radius": RADIUS_METRES / 1000})
        else:
            # Without a box, the point is only a preference, and famous places far away fill the page.
            features = await self._get("/api", query | {"q": keyword, "bbox": _box(centre)})
        return [_place(feature) for feature in features]

    async def _get(self, path: str, query: dict[str, str | float]) -> list[_Feature]:
        return (await http.get("Photon", self.url + path, query, _Features)).features


def _tag(keyword: str) -> str | None:
    word = "".join(c for c in unicodedata.normalize("NFKD", keyword.lower()) if not unicodedata.combining(c))
    return TAGS.get(word) or TAGS.get(word.removesuffix("s"))


def _box(centre: Point) -> str:
    up = RADIUS_METRES / METRES_PER_DEGREE
    across = up / math.cos(math.radians(centre.latitude))
    west, east = max(centre.longitude - across, -180), min(centre.longitude + across, 180)
    south, north = max(centre.latitude - up, -90), min(centre.latitude + up, 90)
    return f"{west:.6f},{south:.6f},{east:.6f},{north:.6f}"


def _place(feature: _Feature, *, with_region: bool = False) -> Place:
    about = feature.properties
    longitude, latitude = feature.geometry.coordinates
    street = f"{about.street} {about.housenumber}".strip()
    parts = [street, about.city, about.state, about.country] if with_region else [street]
    address = ", ".join(dict.fromkeys(filter(None, parts)))
    return Place(about.name or f"Unnamed {about.osm_value}", address, Point(latitude, longitude))


def _read_point(value: object) -> Point | None:
    if not value:
        return None
    longitude, latitude = map(float, str(value).split(","))
    return Point(latitude, longitude)


def _write_point(point: Point) -> str:
    return f"{point.longitude:.6f},{point.latitude:.6f}"


# Amap writes an empty field as [].
_Text = Annotated[str, BeforeValidator(lambda value: value or "")]
_Location = Annotated[Point | None, BeforeValidator(_read_point)]


class _Poi(http.Reply):
    name: _Text
    address: _Text = ""
    cityname: _Text = ""
    location: _Location = None


class _Answer(http.Reply):
    status: str
    info: _Text = ""
    infocode: _Text = ""
    pois: tuple[_Poi, ...] = ()
    locations: _Location = None


@dataclass(frozen=True)
class Amap:
    """Covers China. Its coordinates are GCJ-02, which lie hundreds of metres from those of a GPS."""

    url: str
    key: str = field(repr=False)
    credit = "Data from Amap (高德地图), whose coordinates are GCJ-02, not GPS"

    async def find(self, name: str, region: str) -> list[Place]:
        city = {"city": region} if region else {}
        return _places(await self._get("place/text", keywords=name, offset=MATCHES, **city))

    async def near(self, keyword: str, centre: Point) -> list[Place]:
        location = _write_point(centre)
        return _places(
            await self._get("place/around", keywords=keyword, location=location, radius=RADIUS_METRES, offset=NEARBY)
        )

    async def from_gps(self, point: Point) -> Point:
        answer = await self._get("assistant/coordinate/convert", locations=_write_point(point), coordsys="gps")
        if not answer.locations:
            raise ToolError("Amap could not convert the GPS point.")
        return answer.locations

    async def _get(self, path: str, **query: str | float) -> _Answer:
        answer = await http.get("Amap", f"{self.url}/v3/{path}", {"key": self.key, **query}, _Answer)
        if answer.status != "1":
            failure = ConnectionError if answer.infocode in AMAP_BUSY else ToolError
            raise failure(f"Amap refused the request: {answer.info} ({answer.infocode}).")
        return answer


def _places(answer: _Answer) -> list[Place]:
    return [Place(p.name, f"{p.cityname} {p.address}".strip(), p.location) for p in answer.pois if p.location]
