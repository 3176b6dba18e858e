"""Finding a place, and what is near it. One service serves both tools, so their coordinates always agree."""

import math
from collections.abc import Callable, Iterator
from typing import Annotated

from pydantic import Field, WithJsonSchema

from tools import ToolError, tool
from tools._api.schema import OptionalPhrase, Phrase
from tools._api.settings import Settings, Url
from tools._builtin.places.maps import NEARBY, RADIUS_METRES, Amap, Photon, Place, Point

EARTH_RADIUS_METRES = 6_371_000
Latitude = Annotated[float, Field(ge=-90, le=90), WithJsonSchema({"type": "number"})]
Longitude = Annotated[float, Field(ge=-180, le=180), WithJsonSchema({"type": "number"})]


class PlaceSettings(Settings):
    photon_url: Url = "https://photon.komoot.io"
    amap_api_key: str = ""
    amap_url: Url = "https://restapi.amap.com"


def provide() -> Iterator[Callable[..., object]]:
    settings = PlaceSettings.load()
    maps = Amap(settings.amap_url, settings.amap_api_key) if settings.amap_api_key else Photon(settings.photon_url)

    @tool(repeatable=True, outbound=True)
    async def get_location_coordinate(location: Phrase, region: OptionalPhrase = "") -> str:
        """Get a place's latitude and longitude, to search near it.

        Args:
            region: Its city, if known
        """
        places = await maps.find(location, region)
        if not places:
            raise ToolError(f"No place matches {location!r}. Try its local name, or another region.")
        best, *others = (f"{_label(p)}: latitude {p.point.latitude}, longitude {p.point.longitude}" for p in places)
        return "\n".join([best, *(f"Other match: {other}" for other in others), maps.credit])

    yield get_location_coordinate
    yield _amap_search(maps) if isinstance(maps, Amap) else _photon_search(maps)


def _photon_search(maps: Photon) -> Callable[..., object]:
    @tool(repeatable=True, outbound=True)
    async def search_nearby_pois(keyword: Phrase, latitude: Latitude, longitude: Longitude) -> str:
        """List cafes, shops, hotels etc. near coordinates from get_location_coordinate."""
        return await _nearby(maps, keyword, Point(latitude, longitude))

    return search_nearby_pois


def _amap_search(maps: Amap) -> Callable[..., object]:
    @tool(repeatable=True, outbound=True)
    async def search_nearby_pois(keyword: Phrase, latitude: Latitude, longitude: Longitude, gps: bool = False) -> str:
        """List cafes, shops, hotels etc. near coordinates from get_location_coordinate.

        Args:
            keyword: e.g. 咖啡
            gps: True if the coordinates did not come from get_location_coordinate
        """
        point = Point(latitude, longitude)
        return await _nearby(maps, keyword, await maps.from_gps(point) if gps else point)

    return search_nearby_pois


async def _nearby(maps: Amap | Photon, keyword: str, centre: Point) -> str:
    distances = {place: _metres(centre, place.point) for place in await maps.near(keyword, centre)}
    nearest = sorted((place for place in distances if distances[place] <= RADIUS_METRES), key=distances.__getitem__)
    lines = [f"- {_label(place)}, {distances[place]:.0f} m away" for place in nearest[:NEARBY]]
    nothing = f"The map lists no {keyword!r} within {RADIUS_METRES} m. Try a more general word."
    return "\n".join([*(lines or [nothing]), maps.credit])


def _label(place: Place) -> str:
    return f"{place.name} ({place.address})" if place.address else place.name


def _metres(a: Point, b: Point) -> float:
    """The distance between two points. It treats the earth as flat, which is exact enough nearby."""
    north = b.latitude - a.latitude
    east = math.remainder(b.longitude - a.longitude, 360) * math.cos(math.radians(a.latitude))
    return EARTH_RADIUS_METRES * math.radians(math.hypot(north, east))
