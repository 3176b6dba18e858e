"""Downloading from an address that a model chose. No error here quotes the address."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, NamedTuple

import aiohttp
from yarl import URL

from tools._api import http
from tools._api.tool import ToolError

MAX_BYTES = 20_000_000
MAX_REDIRECTS = 5
SECONDS = 20.0
_HEADERS = {"User-Agent": "countersign-bot", "Accept": "text/html, application/pdf, */*;q=0.8"}
_NAT64 = ip_network("64:ff9b::/96")
_IPV6_INTERNET = ip_network("2000::/3")
# `is_global` passes these in some or all versions of Python. The first is Azure's service for its own machines.
_NOT_PUBLIC = [*map(ip_network, ("168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "2002::/16", "3fff::/20"))]


class Download(NamedTuple):
    body: bytes
    content_type: str
    charset: str


class _NotPublic(OSError):
    """The address is private. As an OSError, this lets aiohttp go on to the host's other addresses."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _IPV6_INTERNET:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _NOT_PUBLIC)


async def download(url: str, private_hosts: tuple[str, ...]) -> Download:
    """Raises ConnectionError if another try may help, and otherwise ToolError."""
    try:
        async with asyncio.timeout(SECONDS):
            return await _follow(URL(url if "://" in url else f"https://{url}"), private_hosts)
    except TimeoutError:
        raise ToolError(f"The page did not arrive within {SECONDS:g} seconds.") from None
    except OverflowError:
        raise ToolError(f"The page is larger than {MAX_BYTES / 1e6:g} MB.") from None
    except aiohttp.ClientSSLError:
        raise ToolError("The site's certificate is not valid, or it does not speak HTTPS.") from None
    except aiohttp.ClientConnectorDNSError:
        raise ToolError("The site's name was not found.") from None
    except ValueError:
        raise ToolError("That address, or one that it redirects to, is not a valid URL.") from None
    except aiohttp.ClientError as error:
        if isinstance(error, aiohttp.ClientConnectorError) and isinstance(error.os_error, _NotPublic):
            raise ToolError(
                "That address, or one that it redirects to, is not public. "
                "The bot's operator can list its host in BOT_FETCH_PRIVATE_HOSTS."
            ) from None
        raise ConnectionError(f"The site gave no readable answer ({type(error).__name__}).") from None


async def _follow(url: URL, private_hosts: tuple[str, ...]) -> Download:
    """Downloads a page through its redirects, and checks the address of each.

    A socket does not know its host's name, so each hop gets its own connector. A proxy would bypass the check.
    """
    cookies = aiohttp.CookieJar()  # Some sites redirect until theirs comes back.
    for _ in range(MAX_REDIRECTS + 1):
        # In https://bank.example@other.example, an approver would read the wrong host.
        if url.scheme not in ("http", "https") or "@" in url.raw_authority:
            raise ToolError("Only http:// and https:// addresses, with no user name or password, can be fetched.")
        listed = url.raw_host in private_hosts
        async with (
            aiohttp.TCPConnector(socket_factory=None if listed else _public_socket) as connector,
            aiohttp.ClientSession(connector=connector, cookie_jar=cookies, trust_env=False) as session,
            session.get(url, headers=_HEADERS, allow_redirects=False) as response,
        ):
            if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
                return await _read(response)
            url = url.join(URL(response.headers["Location"]))
    raise ToolError(f"The page redirects more than {MAX_REDIRECTS} times.")


def _public_socket(target: tuple[Any, ...]) -> socket.socket:
    """A socket for a public address. It sees the very address that will be connected to, whatever DNS said before."""
    family, kind, protocol, _, address = target
    if not is_public(ip_address(address[0])):
        raise _NotPublic
    return socket.socket(family, kind, protocol)


async def _read(response: aiohttp.ClientResponse) -> Download:
    if response.status == 429 or response.status >= 500:
        raise ConnectionError(f"The site is unavailable (HTTP {response.status}).")
    if response.status >= 300:
        raise ToolError(f"The site did not give the page (HTTP {response.status}).")
    if response.content_type.startswith(("image/", "audio/", "video/")):
        raise ToolError("Pictures, sound and video cannot be read with this tool.")
    if (response.content_length or 0) > MAX_BYTES:
        raise OverflowError
    body = await http.read(response.content.iter_any(), MAX_BYTES)  # Counted as it is unpacked.
    return Download(body, response.content_type, response.charset or "")
