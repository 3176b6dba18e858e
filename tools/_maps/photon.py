"""Photon searches OpenStreetMap. Its coordinates are WGS-84, as a GPS gives them."""

import math
import unicodedata
from dataclasses import dataclass

from tools import _http
from tools._maps import MATCHES, RADIUS_METRES, Place, Point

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


class _Geometry(_http.Reply):
    coordinates: tuple[float, float]


class _Properties(_http.Reply):
    name: str = ""
    osm_value: str = "place"
    housenumber: str = ""
    street: str = ""
    city: str = ""
    state: str = ""
    country: str = ""


class _Feature(_http.Reply):
    geometry: _Geometry
    properties: _Properties


class _Features(_http.Reply):
    features: list[_Feature]


@dataclass(frozen=True)
class Photon:
    url: str
    credit = "© OpenStreetMap contributors"

    async def find(self, name: str, region: str) -> list[Place]:
        features = await self._get("/api", {"q": f"{name}, {region}" if region else name, "limit": MATCHES})
        return [_place(feature, "city", "state", "country") for feature in features]

    async def near(self, keyword: str, centre: Point) -> list[Place]:
        query: dict[str, str | float] = {"lat": centre.latitude, "lon": centre.longitude, "limit": 20}
        if tag := _tag(keyword):
            features = await self._get("/reverse", query | {"osm_tag": tag, "radius": RADIUS_METRES / 1000})
        else:
            # Without a box, the point is only a preference, and famous places far away fill the page.
            features = await self._get("/api", query | {"q": keyword, "bbox": _box(centre)})
        return [_place(feature) for feature in features]

    async def _get(self, path: str, query: dict[str, str | float]) -> list[_Feature]:
        return (await _http.get("Photon", self.url + path, query, _Features)).features


def _tag(keyword: str) -> str | None:
    word = "".join(c for c in unicodedata.normalize("NFKD", keyword.lower()) if not unicodedata.combining(c))
    return TAGS.get(word) or TAGS.get(word.removesuffix("s"))


def _box(centre: Point) -> str:
    up = RADIUS_METRES / METRES_PER_DEGREE
    across = up / math.cos(math.radians(centre.latitude))
    west, east = max(centre.longitude - across, -180), min(centre.longitude + across, 180)
    south, north = max(centre.latitude - up, -90), min(centre.latitude + up, 90)
    return f"{west:.6f},{south:.6f},{east:.6f},{north:.6f}"


def _place(feature: _Feature, *areas: str) -> Place:
    about = feature.properties
    longitude, latitude = feature.geometry.coordinates
    street = f"{about.street} {about.housenumber}".strip()
    address = ", ".join(dict.fromkeys(filter(None, (street, *(getattr(about, area) for area in areas)))))
    return Place(about.name or f"Unnamed {about.osm_value}", address, Point(latitude, longitude))
