import os

import pytest

from bot.llm.endpoint import Endpoint
from tests.llm.samples import ask
from tests.support.fake_model import API_KEY
from tools._host import SettingError

ELSEWHERE = "http://127.0.0.2:1/v1"
"""Nothing listens here, and the bot does not take it for its own machine."""
SOCKS = "socks://ann:hunter2@127.0.0.1:1"


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize("name", ["HTTP_PROXY", "ALL_PROXY"])
async def test_the_proxy_for_the_model_is_used_whatever_other_is_named(serve, monkeypatch, name):
    proxy = await serve()
    monkeypatch.setenv("ALL_PROXY", SOCKS)
    monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
    async with Endpoint(ELSEWHERE, API_KEY, "scripted") as endpoint:
        assert (await ask(endpoint)).text == "Noted."


@pytest.mark.parametrize("proxy", [SOCKS, "socks5://ann:hunter2@127.0.0.1:1", "http://ann:hunter2@127.0.0.1:port"])
async def test_a_proxy_that_cannot_be_used_is_named_unless_the_model_is_exempt(monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy)
    with pytest.raises(SettingError, match=r"ALL_PROXY: .*add 127.0.0.2 to NO_PROXY") as raised:
        Endpoint(ELSEWHERE, API_KEY, "scripted")
    assert "hunter2" not in str(raised.value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.2")
    async with Endpoint(ELSEWHERE, API_KEY, "scripted"):
        pass
