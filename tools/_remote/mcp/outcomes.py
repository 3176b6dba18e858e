"""Telling a call that a server certainly did not run from one that it may have run."""

import re
from collections.abc import Sequence

import httpx2
from mcp import ConnectionClosedError, MCPError, RequestTimeoutError, types
from mcp.client.oauth import AuthorizationRequiredError

_REFUSALS = (types.METHOD_NOT_FOUND, types.INVALID_PARAMS)
_UNREADABLE = (types.PARSE_ERROR, types.INVALID_REQUEST)
_NOT_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout)
_ABOUT_THE_RESULT = re.compile("output validation|output schema|structured content", re.IGNORECASE)
"""The TypeScript SDK also says "invalid params" of a result that does not fit its schema, after the tool has run."""


def was_refused(error: Exception, statuses: Sequence[int], *, over_http: bool) -> bool:
    """Whether the call certainly did not reach the tool. `statuses` are those of the HTTP answers to it."""
    if isinstance(error, AuthorizationRequiredError):
        return True
    if isinstance(error, ConnectionClosedError):
        # With an answer before it, this was the attempt to take up a broken stream, and the call had arrived.
        return not statuses and isinstance(error.__cause__, _NOT_CONNECTED)
    if not isinstance(error, MCPError) or isinstance(error, RequestTimeoutError):
        return False
    if _ABOUT_THE_RESULT.search(error.message) or any(status >= 500 for status in statuses):
        return False
    if statuses and all(status >= 400 for status in statuses):
        return True
    return error.code in _REFUSALS or (error.code in _UNREADABLE and not over_http)


def is_servers_word(error: Exception, *, over_http: bool) -> bool:
    """Whether the server sent this error. Otherwise its answer was lost, or could not be read."""
    if not isinstance(error, MCPError) or isinstance(error, ConnectionClosedError | RequestTimeoutError):
        return False
    if not over_http:
        return True
    # Over HTTP the SDK makes up such errors for an answer that it cannot read.
    is_broken_stream = error.message.startswith(("SSE stream", "HTTP request failed"))
    return error.code not in _UNREADABLE and not (error.code == types.CONNECTION_CLOSED and is_broken_stream)
