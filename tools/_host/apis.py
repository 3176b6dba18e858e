"""The REST APIs, whose code is imported only if there are any."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from tools._api.settings import require

if TYPE_CHECKING:
    from tools._remote.rest.api import Api


def load_apis(path: Path | None, taken: Collection[str]) -> list["Api"]:
    """The APIs in this file. None of their tools gets a name in `taken`. Raises SettingError."""
    if path is None:
        return []
    require("rest", "jsonschema", "yaml", setting="BOT_APIS")
    from tools._remote.rest import load

    return load(path, taken)
