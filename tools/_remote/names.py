"""How the name of a server's tool is spelt for the model: `server__tool`."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection

LONGEST_NAME = 64
LONGEST_SERVER_NAME = 24
_DIGEST_LENGTH = 6


def prefix(server: str) -> str:
    """The start of each of a server's names, so that an approval for one server's tool can never run another's."""
    slug = "_".join(re.findall("[A-Za-z0-9]+", server))
    if server.isascii() and 0 < len(slug) <= LONGEST_SERVER_NAME:
        return f"{slug}__"
    start = slug[: LONGEST_SERVER_NAME - _DIGEST_LENGTH - 1].rstrip("_") or "mcp"
    return f"{start}_{_digest(server)}__"


def public_names(server: str, tools: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """Our name for each of the server's own. One that is too long, taken or not unique ends in a digest."""
    names = {tool: prefix(server) + re.sub("[^A-Za-z0-9]", "_", tool) for tool in tools}
    uses = Counter([*names.values(), *taken])
    for tool, name in names.items():
        if len(name) > LONGEST_NAME or uses[name] > 1:
            names[tool] = f"{name[: LONGEST_NAME - _DIGEST_LENGTH - 1]}_{_digest(tool)}"
    return names


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]
