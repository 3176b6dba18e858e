"""Which proxy the environment names. It is looked up once for each client: aiohttp would do it for every request."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(url: str, *, or_all_proxy: bool = False) -> str | None:
    """HTTPS_PROXY or HTTP_PROXY, as the URL's scheme has it, unless NO_PROXY exempts its host."""
    server, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(server.scheme) or (proxies.get("all") if or_all_proxy else None)
    if not proxy or proxy_bypass(server.netloc.rpartition("@")[2]):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
