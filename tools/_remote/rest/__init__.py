"""Tools from REST APIs that have an OpenAPI document.

`config` reads the operator's file, and `document` and `operations` the document. `inputs` and `schemas` make an
`endpoint` of each chosen operation, and `api` a tool of that. A call goes through `calls` and `client`.
"""

from collections.abc import Collection
from pathlib import Path

from tools._api.settings import SettingError
from tools._remote.names import prefix
from tools._remote.rest import config
from tools._remote.rest.api import Api, Builder, mistakes_in


def load(path: Path, taken: Collection[str]) -> list[Api]:
    """The APIs in this file. None of their tools gets a name in `taken`. Raises SettingError."""
    apis: dict[str, Api] = {}
    with mistakes_in("BOT_APIS"):
        for name, entry in config.load(path).items():
            if other := apis.get(prefix(name).lower()):
                raise SettingError(f"{other.name!r} and {name!r} give tools the same names; rename one")
            with mistakes_in(name):
                apis[prefix(name).lower()] = Builder(name, entry, path.parent).build(taken)
    return list(apis.values())
