"""The weather, from Open-Meteo."""

import asyncio
import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import date
from typing import Annotated, Literal

from pydantic import BeforeValidator

from tools import ToolError, tool
from tools._api import http
from tools._api.schema import Phrase
from tools._api.settings import Settings, Url

DAYS = 5
CREDIT = "Weather data by Open-Meteo.com (CC BY 4.0)"
WMO_CODES: dict[int | None, str] = {
    0: "clear", 1: "mostly clear", 2: "partly cloudy", 3: "overcast", 45: "fog", 48: "fog",
    51: "light drizzle", 53: "drizzle", 55: "heavy drizzle", 56: "freezing drizzle", 57: "heavy freezing drizzle",
    61: "light rain", 63: "rain", 65: "heavy rain", 66: "freezing rain", 67: "heavy freezing rain",
    71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains",
    80: "light showers", 81: "showers", 82: "heavy showers", 85: "snow showers", 86: "heavy snow showers",
    95: "thunderstorm", 96: "thunderstorm with hail", 99: "thunderstorm with heavy hail",
}  # fmt: skip


class WeatherSettings(Settings):
    open_meteo_url: Url = "https://api.open-meteo.com"
    open_meteo_geocoding_url: Url = "https://geocoding-api.open-meteo.com"
    open_meteo_api_key: str = ""

    @property
    def credentials(self) -> dict[str, str]:
        return {"apikey": self.open_meteo_api_key} if self.open_meteo_api_key else {}


class _Place(http.Reply):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""
    population: int = 0


class _Matches(http.Reply):
    results: tuple[_Place, ...] = ()


class _Current(http.Reply):
    time: str
    temperature_2m: float | None
    weather_code: int | None
    wind_speed_10m: float | None


class _Daily(http.Reply):
    time: list[date]
    weather_code: list[int | None]
    temperature_2m_min: list[float | None]
    temperature_2m_max: list[float | None]
    precipitation_probability_max: list[float | None]


class _Forecast(http.Reply):
    current: _Current
    daily: _Daily


def _spell_out(unit: object) -> object:
    word = str(unit).strip(" °").lower()
    return {"c": "celsius", "f": "fahrenheit"}.get(word, word)


Unit = Annotated[Literal["celsius", "fahrenheit"], BeforeValidator(_spell_out)]


def provide() -> Iterator[Callable[..., object]]:
    settings = WeatherSettings.load()

    @tool(repeatable=True, outbound=True)
    async def get_weather(location: Phrase, unit: Unit = "celsius") -> str:
        """Get a city's current weather, temperature and forecast."""
        place = await _find(settings, location)
        query: dict[str, str | float] = {
            "latitude": place.latitude,
            "longitude": place.longitude,
            "current": "temperature_2m,weather_code,wind_speed_10m",
            "daily": "weather_code,temperature_2m_min,temperature_2m_max,precipitation_probability_max",
            "temperature_unit": unit,
            "timezone": "auto",
            "forecast_days": DAYS,
            **settings.credentials,
        }
        forecast = await http.get("Open-Meteo", f"{settings.open_meteo_url}/v1/forecast", query, _Forecast)
        return "\n".join(_report(place, forecast, degrees=f"°{unit[0].upper()}"))

    yield get_weather


async def _find(settings: WeatherSettings, location: str) -> _Place:
    async def search(name: str, language: str) -> tuple[_Place, ...]:
        query = {"name": name, "count": "1", "language": language, **settings.credentials}
        return (await http.get("Open-Meteo", f"{settings.open_meteo_geocoding_url}/v1/search", query, _Matches)).results

    name, comma, region = unicodedata.normalize("NFKC", location).partition(",")
    if re.search(r"[\u4e00-\u9fff]", name):
        # A city may be indexed with or without 市, and the other spelling may be a village's.
        stem = name.strip().removesuffix("市")
        bare, suffixed = await asyncio.gather(*(search(stem + end + comma + region, "zh") for end in ("", "市")))
        places = bare + suffixed
    else:
        places = await search(name + comma + region, "en")
    if not places:
        raise ToolError(f"No place is called {location!r}. Try the name of the city alone, or its English name.")
    return max(places, key=lambda place: place.population)


def _report(place: _Place, forecast: _Forecast, degrees: str) -> Iterator[str]:
    def show(value: float | None, unit: str) -> str:
        return "n/a" if value is None else f"{value:g}{unit}"

    now = forecast.current
    daily = forecast.daily
    name = ", ".join(dict.fromkeys(filter(None, (place.name, place.admin1, place.country))))
    yield (
        f"{name}: now {show(now.temperature_2m, degrees)}, {WMO_CODES.get(now.weather_code, 'sky n/a')}, "
        f"wind {show(now.wind_speed_10m, ' km/h')} (local time {now.time.replace('T', ' ')})"
    )
    columns = daily.temperature_2m_min, daily.temperature_2m_max, daily.precipitation_probability_max
    for day, code, low, high, chance in zip(daily.time, daily.weather_code, *columns, strict=True):
        yield (
            f"{day:%a %m-%d}: {show(low, '')} to {show(high, degrees)}, {WMO_CODES.get(code, 'sky n/a')}, "
            f"precipitation {show(chance, '%')}"
        )
    yield CREDIT
