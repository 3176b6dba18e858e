"""Searching the web, and reading its pages."""

from collections.abc import Callable, Iterator

from tools._builtin.web import fetch, search


def provide() -> Iterator[Callable[..., object]]:
    yield from fetch.provide()
    yield from search.provide()
