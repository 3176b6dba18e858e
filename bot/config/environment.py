"""Filling the environment from `.env`, where the bot, its tools and users' own tools all find their settings."""

import io
import os
from pathlib import Path

from dotenv.parser import parse_stream

from tools._settings import SettingError, tidy

ENV_FILE = Path(".env")


def read_env_file(path: Path = ENV_FILE) -> dict[str, str]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError:
        raise SettingError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as error:
        raise SettingError(f"{path} cannot be read ({error.strerror}): check its owner and mode") from None
    values = {}
    for entry in parse_stream(io.StringIO(text)):
        if entry.error or (entry.key and entry.value is None) or "\0" in entry.original.string:
            source = entry.original.string
            line = entry.original.line + source[: len(source) - len(source.lstrip())].count("\n")
            raise SettingError(f"{path}, line {line}: write NAME=value, and close every quote")
        if entry.key and entry.value:
            values[entry.key] = entry.value
    return values


def load_env_file(path: Path = ENV_FILE) -> None:
    """The environment wins, unless its value is empty."""
    for name, value in read_env_file(path).items():
        # Our settings are looked up in upper case; a user's tool may ask for the name as it was written.
        for spelling in {name, name.upper()}:
            if not tidy(os.environ.get(spelling, "")):
                os.environ[spelling] = value
