"""Typed settings read from the environment, for the built-in tools and for the bot."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Annotated, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

T = TypeVar("T")
_FIXES = {
    "missing": "it must be set",
    "bool_parsing": "write true or false",
    "int_parsing": "write a whole number in digits, with no unit or thousands separator, such as 32000",
    "float_parsing": "write a number such as 3600 or 0.5, with no unit or thousands separator; times are in seconds",
}


class SettingError(Exception):
    """One line that names what the operator got wrong, and the fix."""


@dataclass(frozen=True)
class Off:
    """A tool that is not offered, and the setting that would turn it on."""

    name: str
    setting: str


def require(extra: str, *modules: str, setting: str) -> None:
    """Checks for an optional dependency without importing it."""
    if not all(map(find_spec, modules)):
        raise SettingError(f"{setting}: it needs the {extra} extra; in the source folder, run pip install '.[{extra}]'")


def tidy(value: str) -> str:
    """Drop the quotes and trailing comment that `docker run --env-file` leaves on a value."""
    quoted = re.fullmatch(r"""\s*(?:"([^"]*)"|'([^']*)')\s*(?:#.*)?""", value)
    if quoted:
        return (quoted[1] or quoted[2] or "").strip()
    value = value.strip()
    # In text of several lines, such as a prompt, `#` starts a heading.
    return value if "\n" in value else re.sub(r"(^|\s+)#(\s.*|$)", "", value)


def _split(value: object) -> object:
    return [item for part in re.split(r"[,，\n]", value) if (item := tidy(part))] if isinstance(value, str) else value


def web_address(value: str) -> str:
    """The value as it is, if it is an HTTP URL. Raises ValueError otherwise."""
    with suppress(ValueError):  # Its message would quote part of the URL, which may be a password.
        parts = urlsplit(value)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", value):
            return value
    raise ValueError("write a URL that starts with https:// or http://, such as https://example.com:8443/path")


CommaList = Annotated[tuple[T, ...], BeforeValidator(_split)]
Url = Annotated[str, AfterValidator(lambda value: web_address(value).rstrip("/"))]
"""Has no slash at its end."""


class Settings(BaseModel):
    """Each field is read from the variable of the same name in upper case. An empty value means unset."""

    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    @classmethod
    def load(cls, environment: Mapping[str, str] = os.environ) -> Self:
        values = {name: value for name in cls.model_fields if (value := tidy(environment.get(name.upper(), "")))}
        try:
            settings = cls.model_validate(values)
        except ValidationError as error:
            # The value is left out of the message: it may be a secret.
            problem = error.errors()[0]
            said = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            fix = _FIXES.get(problem["type"], said)
            raise SettingError(f"{str(problem['loc'][0]).upper()}: {fix}" if problem["loc"] else fix) from None
        for name, text in values.items():
            # To many people 100.000 is a hundred thousand, and pydantic reads a hundred.
            if isinstance(getattr(settings, name), int | float) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
                raise SettingError(
                    f"{name.upper()}: {text} is ambiguous; write {text.replace('.', '')} or {float(text):g}"
                )
        return settings
