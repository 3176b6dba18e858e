"""Which web pages may use /mcp.

The Host header is no guide: after DNS rebinding, a stranger's page and our address have the same name.
"""

from collections.abc import Collection

from yarl import URL

from bot.core.settings.process import OperationsSettings

WebOrigin = tuple[str, str | None, int | None]
"""A scheme, a host and a port."""


def own_origins(settings: OperationsSettings) -> set[WebOrigin]:
    """The origins that are the bot itself: its public URL, and its port on this machine."""
    origins = {_origin_of(settings.bot_public_url)} if settings.bot_public_url else set()
    if listen := settings.bot_listen:
        origins |= {("http", host, listen.port) for host in (listen.host, "localhost", "127.0.0.1", "::1")}
    return origins


def is_among(header: str, origins: Collection[WebOrigin]) -> bool:
    """Whether an Origin header names one of these."""
    try:
        return _origin_of(header) in origins
    except ValueError:
        return False


def _origin_of(address: str) -> WebOrigin:
    url = URL(address)
    return url.scheme, url.host, url.port
