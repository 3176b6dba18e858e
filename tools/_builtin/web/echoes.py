"""Keeping the model's own URLs out of results.

A URL in a result of `web_search` or `fetch_url` may be fetched without a card, so the model must not plant one.
"""

import re
from urllib.parse import unquote

_URL = re.compile(r"""https?://[^\s<>"'`()\[\]]*[^\s<>"'`()\[\].,;:!?]""", re.IGNORECASE)


def without_echoes(text: str, argument: str) -> str:
    """Leaves out each URL that the other side only repeats from what it was sent."""
    sent = unquote(argument).casefold()
    return _URL.sub(lambda url: "[address from your request]" if _bare(url[0]) in sent else url[0], text)


def _bare(url: str) -> str:
    return unquote(url).casefold().partition("://")[2].partition("#")[0].rstrip("/")
