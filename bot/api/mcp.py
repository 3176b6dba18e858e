"""The bot's tools for MCP clients, behind the gate.

The SDK's server lives for one HTTP request and has no session, so any replica can answer, also after a restart.
A call lives in the store, and the chat's worker runs it: nothing that a client does to its connection touches it.
"""

import asyncio
import json
from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from typing import Any

from aiohttp import web
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from bot.agent.prompts import tell
from bot.api.requests import ApiError, Requests, digest, origin_of, own_call
from bot.core.records import UNSETTLED, Call, CallState, Exposure, Json
from bot.gate.validation import validate
from bot.policy.policy import Policy
from bot.store import requests
from bot.store.base import Transaction
from tools._host import Tool

UNCLAIMED_FOR = 3600
"""Seconds from a call's decision in which a retry gets an outcome that its client missed."""
_VERSION = version("countersign-bot")
_CHECK_REQUEST = types.Tool(
    name="check_request",
    description="Wait for the outcome of a call that needed approval, or was still running.",
    input_schema={
        "type": "object",
        "properties": {"id": {"type": "string", "description": "The request's id."}},
        "required": ["id"],
    },
    annotations=types.ToolAnnotations(read_only_hint=True),
)
_MISSED = "[This is the outcome of the same call, made earlier. Nothing was run again. A further call is a new one.]"


@dataclass
class Exchange:
    """One HTTP request, and its answer."""

    requests: Requests
    request: web.Request
    account: str
    wait: float
    _outcome: tuple[str, str] | None = None
    """The call whose outcome the answer holds, and its listener."""

    async def answer(self, message: object) -> web.StreamResponse:
        match message:
            # So says a legacy client that has timed out. It leaves its connection open, but will drop the answer.
            case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                listener = digest(self.account, request_id)
                await self.requests.change(self.account, partial(requests.stop_listening, listener=listener))
        server = Server("countersign", version=_VERSION, on_list_tools=self._list_tools, on_call_tool=self._call_tool)
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            response = await _through_asgi(manager, self.request, json.dumps(message).encode())
        with suppress(ConnectionError, ApiError):
            await response.prepare(self.request)
            await response.write_eof()
            if outcome := self._outcome:
                await self.requests.change(self.account, lambda tx: requests.hand_over(tx, *outcome))
        return response

    async def _list_tools(self, context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        given = self._given(await self.requests.transact(self.requests.gate.policy)).values()
        tools = [
            types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters) for tool in given
        ]
        return types.ListToolsResult(tools=[*tools, _CHECK_REQUEST])

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments, listener, missed = params.arguments or {}, digest(self.account, context.request_id), False
        try:
            if params.name == _CHECK_REQUEST.name:
                call = await self.requests.change(
                    self.account, partial(self._check, str(arguments.get("id")), listener)
                )
            elif (new := await self._validate(params.name, arguments)).state is CallState.FAILED:
                return _result(tell(new.id, new.state, new.result), is_error=True)
            else:
                call = await self.requests.change(self.account, partial(self._join_or_submit, new, listener))
                missed = call.id != new.id and call.state not in UNSETTLED
            call = await self.requests.read(self.account, call.id, UNSETTLED, self.wait, self._connected)
        except ApiError as refusal:
            return _result(f"Error: {refusal}", is_error=True)
        if call.state in UNSETTLED:
            status = "Not run yet: it waits for approval" if call.state is CallState.WAITING else "Still running"
            return _result(f"{status}. For the outcome, call {_CHECK_REQUEST.name} with the id {call.id}")
        self._outcome = call.id, listener
        told = tell(call.id, call.state, call.result)
        return _result(told, *([_MISSED] if missed else []), is_error=call.state is not CallState.DONE)

    def _connected(self) -> bool:
        return self.request.transport is not None

    def _given(self, policy: Policy) -> dict[str, Tool]:
        tools = (tool for tool in self.requests.gate.toolbox.for_programs() if tool.name != _CHECK_REQUEST.name)
        return {tool.name: tool for tool in tools if policy.gives(self.account, tool.name)}

    async def _validate(self, name: str, arguments: Json) -> Call:
        gate, origin = self.requests.gate, origin_of(self.account, "mcp")
        policy, text = await self.requests.transact(gate.policy), json.dumps(arguments, ensure_ascii=False)
        call = await validate(origin, name, text, self._given(policy), policy, gate.redact, self.requests.data_dir)
        return replace(call, exposure=Exposure())

    def _check(self, call_id: str, listener: str, tx: Transaction) -> Call:
        call = own_call(tx, self.account, call_id.strip())
        requests.listen(tx, call.id, listener)
        return call

    def _join_or_submit(self, new: Call, listener: str, tx: Transaction) -> Call:
        retry_key = digest(self.account, new.tool, json.loads(new.arguments))
        call = requests.retried(tx, retry_key)
        if not call or not (call.id == new.id or self._is_open(tx, call)):
            call = self.requests.submit(tx, new, retry_key)
        requests.listen(tx, call.id, listener)
        return call

    def _is_open(self, tx: Transaction, call: Call) -> bool:
        """A call that ended while its client was away stays open for a while, or the client's retry would repeat it."""
        made_at = call.expires_at - self.requests.gate.policy(tx).settings.bot_approval_timeout
        matters = (
            bool(call.attempts or call.decided_by) and not call.repeatable and call.state is not CallState.WITHDRAWN
        )
        return call.state in UNSETTLED or (matters and tx.now < (call.decided_at or made_at) + UNCLAIMED_FOR)


def _result(*texts: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text) for text in texts], is_error=is_error)


async def _through_asgi(manager: StreamableHTTPSessionManager, request: web.Request, body: bytes) -> web.Response:
    """The SDK speaks ASGI, which aiohttp does not. In JSON mode there is one body in, and one out."""
    headers = [(name.lower(), value) for name, value in request.raw_headers]
    scope = {"type": "http", "method": request.method, "path": request.path, "query_string": b"", "headers": headers}
    incoming: asyncio.Queue[Json] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": body})
    sent: list[MutableMapping[str, Any]] = []

    async def send(message: MutableMapping[str, Any]) -> None:
        sent.append(message)

    await manager.handle_request(scope, incoming.get, send)
    head, *chunks = sent
    return web.Response(
        status=head["status"],
        headers=[(name.decode(), value.decode()) for name, value in head["headers"]],
        body=b"".join(chunk.get("body", b"") for chunk in chunks),
    )
