"""Which proxy the environment names. It is looked up once for each client: aiohttp would do it for every request."""

import contextlib
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from tools._host import SettingError


def proxy_for(url: str, *, or_all_proxy: bool = False) -> str | None:
    """The proxy to reach a URL through, if any.

    HTTPS_PROXY or HTTP_PROXY, as the URL's scheme has it, unless NO_PROXY exempts its host.
    """
    server = urlsplit(url)
    proxies = getproxies()
    kind = "all" if or_all_proxy and not proxies.get(server.scheme) else server.scheme
    if not (proxy := proxies.get(kind)) or proxy_bypass(server.netloc.rpartition("@")[2]):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    # aiohttp would speak HTTP to any proxy, and its error would name neither the cause nor the setting.
    with contextlib.suppress(ValueError):
        parts = urlsplit(proxy)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return proxy
    raise SettingError(
        f"{kind.upper()}_PROXY: write a proxy such as http://host:3128, as SOCKS is not supported; "
        f"or add {server.hostname} to NO_PROXY"
    )
