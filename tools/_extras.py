"""Checking for optional dependencies without importing them."""

from importlib.util import find_spec

from tools._settings import SettingError


def require(extra: str, *modules: str, setting: str) -> None:
    if not all(map(find_spec, modules)):
        raise SettingError(f"{setting}: it needs the {extra} extra; in the source folder, run pip install '.[{extra}]'")
