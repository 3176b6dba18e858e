"""Map services. Each works in its own coordinate system."""

from dataclasses import dataclass

RADIUS_METRES = 2000
MATCHES = 3
NEARBY = 8


@dataclass(frozen=True)
class Point:
    latitude: float
    longitude: float


@dataclass(frozen=True)
class Place:
    name: str
    address: str
    point: Point
