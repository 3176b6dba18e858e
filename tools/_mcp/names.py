"""Names that models accept for MCP tools.

Each starts with its server's prefix. So it does not depend on which server came up first, and an approval for
one server's tool can never run another's.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Collection

LONGEST = 64


def prefix(server: str) -> str:
    slug = "_".join(re.findall("[A-Za-z0-9]+", server))
    if not (server.isascii() and 0 < len(slug) <= 24):
        slug = f"{slug[:17].rstrip('_') or 'mcp'}_{_digest(server)}"
    return f"{slug}__"


def public_names(server: str, tools: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """Our name for each of the server's names."""
    plain = {tool: prefix(server) + re.sub("[^A-Za-z0-9]", "_", tool) for tool in tools}
    uses = Counter([*plain.values(), *taken])
    return {
        tool: name if len(name) <= LONGEST and uses[name] == 1 else f"{name[: LONGEST - 7]}_{_digest(tool)}"
        for tool, name in plain.items()
    }


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]
