"""Amap covers China. Its coordinates are GCJ-02, which lie hundreds of metres from those of a GPS."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BeforeValidator

from tools import ToolError, _http
from tools._maps import MATCHES, NEARBY, RADIUS_METRES, Place, Point

TOO_FREQUENT = "10004"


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


class _Poi(_http.Reply):
    name: _Text
    address: _Text = ""
    cityname: _Text = ""
    location: _Location = None


class _Answer(_http.Reply):
    status: str
    info: _Text = ""
    infocode: _Text = ""
    pois: tuple[_Poi, ...] = ()
    locations: _Location = None


@dataclass(frozen=True)
class Amap:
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
        answer = await _http.get("Amap", f"{self.url}/v3/{path}", {"key": self.key, **query}, _Answer)
        if answer.status != "1":
            failure = ConnectionError if answer.infocode == TOO_FREQUENT else ToolError
            raise failure(f"Amap refused the request: {answer.info} ({answer.infocode}).")
        return answer


def _places(answer: _Answer) -> list[Place]:
    return [Place(p.name, f"{p.cityname} {p.address}".strip(), p.location) for p in answer.pois if p.location]
