"""Web search, through SerpAPI with a key and ddgs without."""

from collections.abc import Callable, Iterator
from typing import Annotated

from pydantic import Field

from tools import ToolError, tool
from tools._api import http
from tools._api.schema import Phrase
from tools._api.settings import Settings, Url
from tools._api.threads import in_own_thread
from tools._builtin.web.echoes import without_echoes

SNIPPET_LENGTH = 400


class SearchSettings(Settings):
    serpapi_api_key: str = ""
    serpapi_url: Url = "https://serpapi.com"


class _Hit(http.Reply):
    title: str = ""
    link: str = ""
    snippet: str = ""


class _Metadata(http.Reply):
    status: str


class _Page(http.Reply):
    search_metadata: _Metadata | None = None
    organic_results: tuple[_Hit, ...] = ()
    error: str = "no reason given"


def provide() -> Iterator[Callable[..., object]]:
    settings = SearchSettings.load()

    @tool(repeatable=True, outbound=True)
    async def web_search(query: Phrase, num_results: Annotated[int, Field(ge=1, le=10)] = 5) -> str:
        """Search the web for news and facts no other tool gives."""
        if settings.serpapi_api_key:
            hits = await _serpapi(settings, query)
        else:
            hits = await in_own_thread(lambda: _ddgs(query, num_results))
        entries = (_entry(number, hit) for number, hit in enumerate(hits[:num_results], 1))
        return without_echoes("\n".join(entries), query) or "The search found no pages."

    yield web_search


async def _serpapi(settings: SearchSettings, query: str) -> list[_Hit]:
    request = {"engine": "google", "q": query, "api_key": settings.serpapi_api_key}
    try:
        page = await http.get("SerpAPI", f"{settings.serpapi_url}/search", request, _Page)
    except (ToolError, ConnectionError) as error:
        raise type(error)(_without_query(str(error), query)) from None
    # A search with no results has an error too, so only the status tells it from a failure.
    if not page.search_metadata or page.search_metadata.status != "Success":
        raise ToolError(f"SerpAPI could not search: {_without_query(page.error, query)}")
    return list(page.organic_results)


def _without_query(reason: str, query: str) -> str:
    return without_echoes(reason.replace(query, "[your query]"), query)


def _ddgs(query: str, count: int) -> list[_Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    try:
        rows = DDGS(timeout=5).text(query, max_results=count)
    except TimeoutException as error:
        raise TimeoutError("The search engines did not answer in time.") from error
    except DDGSException as error:
        # ddgs raises the same error for an empty page and for a refusal.
        raise ToolError(
            "The search engines sent no results. They may be blocking the bot, so do not conclude that nothing exists."
        ) from error
    return [_Hit(title=row["title"], link=row["href"], snippet=row["body"]) for row in rows]


def _entry(number: int, hit: _Hit) -> str:
    snippet = hit.snippet if len(hit.snippet) <= SNIPPET_LENGTH else hit.snippet[:SNIPPET_LENGTH] + "…"
    return "\n".join(" ".join(line.split()) for line in (f"{number}. {hit.title}", hit.link, snippet) if line)
