"""Reading a web page. For the guard's sake, no result or error repeats the address that was asked for."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from weakref import WeakValueDictionary

from cachetools import TTLCache
from pydantic import AfterValidator, StringConstraints

from tools import Context, tool
from tools._api.schema import ShownAsText
from tools._api.settings import CommaList, Settings
from tools._api.threads import in_own_thread
from tools._builtin._child import in_child, process_slot
from tools._builtin.files import numbered
from tools._builtin.web.echoes import without_echoes
from tools._workers.documents.pages import SECONDS, paginate

KEPT_CHARACTERS = 10_000_000
KEPT_SECONDS = 600
Address = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000), ShownAsText]


def _host(text: str) -> str:
    """A host's name or address, spelt as in a parsed URL."""
    with suppress(ValueError):
        return str(ip_address(text.strip("[]")))
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", text):
        raise ValueError("list host names or addresses, such as wiki.corp,10.0.0.5, with no scheme, port or pattern")
    return text.lower().encode("idna").decode()


class FetchSettings(Settings):
    bot_fetch_private_hosts: CommaList[Annotated[str, AfterValidator(_host)]] = ()


def provide() -> Iterator[Callable[..., object]]:
    private_hosts = FetchSettings.load().bot_fetch_private_hosts
    readers: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
    kept: TTLCache[tuple[str, str], list[str]] = TTLCache(
        KEPT_CHARACTERS, KEPT_SECONDS, getsizeof=lambda pages: sum(map(len, pages))
    )

    @tool(repeatable=True, outbound=True, timeout=120, destinations=["url"])
    async def fetch_url(url: Address, context: Context, page: int = 1) -> str:
        """Read a web page or online PDF."""
        key = context.chat, url
        async with readers.setdefault(key, asyncio.Lock()):
            # The first page is always fresh, and the others continue that copy.
            if page == 1 or not (pages := kept.get(key)):
                pages = kept[key] = await _pages(url, private_hosts, context.chat)
        return numbered("".join(pages[page - 1 : page]), page, len(pages))

    yield fetch_url


async def _pages(url: str, private_hosts: tuple[str, ...], chat: str) -> list[str]:
    from tools._builtin.web.download import download

    with TemporaryDirectory(prefix="countersign-") as folder:
        file = Path(folder, "download")
        async with process_slot(chat):  # Bounds the bodies that a batch of calls holds in memory.
            body, content_type, charset = await download(url, private_hosts)
            await in_own_thread(partial(file.write_bytes, body))
            del body
        text = await in_child(
            "documents.web_page", chat=chat, seconds=SECONDS + 10, path=file, content_type=content_type, charset=charset
        )
    return await in_own_thread(lambda: list(paginate([without_echoes(text, url)])))
