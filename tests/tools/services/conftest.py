import os
import socket

import pytest

from tests.support import fake_services
from tools._api.settings import Off

OWN_SETTINGS = ("AMAP_", "BOT_FETCH_", "BOT_SERVICE_", "BOT_TRANSFER_", "OPEN_METEO_", "SERPAPI_", "SMTP_", "STRIPE_")


@pytest.fixture(autouse=True)
def _without_the_developers_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(OWN_SETTINGS) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
async def services(monkeypatch):
    async with fake_services.serving() as fake:
        for name, value in fake.settings.items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture
def off(provided):
    """The settings that a module's tools are waiting for."""
    return lambda module, **settings: [t.setting for t in provided(module, **settings).values() if isinstance(t, Off)]


@pytest.fixture
def closed_port():
    """A port that is ours, on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]
