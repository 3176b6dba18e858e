"""The bot's tools for MCP clients, behind the gate.

The SDK's server lives for one HTTP request and has no session, so any replica can answer, also after a restart.
A call lives in the store, and the chat's worker runs it: nothing that a client does to its connection touches it.
"""

import asyncio
import json
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from typing import Any

from aiohttp import web
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from bot.agent.prompts import result_for_model
from bot.api.requests import STORE_PATIENCE, ApiError, Requests, digest, origin_of, own_call
from bot.core.records import UNSETTLED, Call, CallState, Json
from bot.core.retry import retrying
from bot.core.verdicts import Exposure
from bot.gate.validation import validate
from bot.policy.policy import Policy
from bot.store import calls, requests
from bot.store.base import T, Transaction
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
class McpRequest:
    """One HTTP request to /mcp, and its answer.

    A *listener* is a client's request that waits for a call's outcome. An outcome is *handed over* once it has been
    written to a listener. Until then, the same call again is a retry, and joins the first one.
    """

    requests: Requests
    request: web.Request
    account: str
    wait: float
    _handing_over: tuple[str, str] | None = None
    """The call whose outcome the answer holds, and its listener."""

    async def answer(self, message: object) -> web.StreamResponse:
        """Have the SDK answer one JSON-RPC message, and record whether an outcome in it was handed over."""
        match message:
            # So says a legacy client that has timed out. It leaves its connection open, but will drop the answer.
            case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                listener = digest(self.account, request_id)
                await self.requests.change(self.account, partial(requests.stop_listening, listener=listener))
        server = Server("countersign", version=_VERSION, on_list_tools=self._list_tools, on_call_tool=self._call_tool)
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            response = await _through_asgi(manager, self.request, json.dumps(message).encode())
        was_sent = False
        with suppress(ConnectionError):
            await response.prepare(self.request)
            await response.write_eof()
            was_sent = True
        if self._handing_over:
            call_id, listener = self._handing_over
            with suppress(ApiError):
                await self.requests.change(
                    self.account, lambda tx: requests.end_hand_over(tx, call_id, listener, was_sent)
                )
        return response

    async def _list_tools(self, context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        given = self._allowed_tools(await self.requests.transact(self.requests.gate.policy)).values()
        tools = [
            types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters) for tool in given
        ]
        return types.ListToolsResult(tools=[*tools, _CHECK_REQUEST])

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = params.arguments or {}
        listener = digest(self.account, context.request_id)
        try:
            if params.name == _CHECK_REQUEST.name:
                check = partial(self._listen_to_own_call, str(arguments.get("id")), listener)
                call = await self.requests.change(self.account, check)
                was_missed = False
            else:
                call, was_missed = await self._join_or_make(params.name, arguments, listener)
        except ApiError as refusal:
            return _result(f"Error: {refusal}", is_error=True)
        if not call.was_valid:
            return _result(result_for_model(call.id, call.state, call.result), is_error=True)
        try:
            call = await self.requests.read(self.account, call.id, UNSETTLED, self.wait, self._connected)
            if call.state not in UNSETTLED:
                begin = partial(requests.begin_hand_over, call=call.id, seconds=STORE_PATIENCE)
                await self.requests.change(self.account, begin)
        except ApiError:  # The call exists, and may run. An error would tell the client otherwise.
            return _ask_later("The bot cannot say yet how it stands", call)
        if call.state in UNSETTLED:
            is_waiting = call.state is CallState.WAITING
            return _ask_later("Not run yet: it waits for approval" if is_waiting else "Still running", call)
        self._handing_over = call.id, listener
        told = result_for_model(call.id, call.state, call.result)
        texts = [told, _MISSED] if was_missed else [told]
        return _result(*texts, is_error=call.state is not CallState.DONE)

    async def _join_or_make(self, name: str, arguments: Json, listener: str) -> tuple[Call, bool]:
        """The call that this one is a retry of, or else a new one. With it, whether its client missed its outcome.

        A retry is looked for before validation too, which may well fail now that the call has run.
        """
        asked_key = digest(self.account, name, arguments)
        call = await self._once_handed_over(partial(self._join_earlier_call, asked_key, listener))
        if call:
            return call, call.state not in UNSETTLED
        new = await self._validate(name, arguments)
        if not new.was_valid:
            return new, False
        call = await self._once_handed_over(partial(self._join_or_submit, new, asked_key, listener))
        return call, call.id != new.id and call.state not in UNSETTLED

    async def _once_handed_over(self, work: Callable[[Transaction], T]) -> T:
        """Do some work under the key's lock, trying again while an outcome that it needs is being handed over."""
        attempt = partial(self.requests.change, self.account, work)
        return await retrying(attempt, _BeingHandedOver)

    def _connected(self) -> bool:
        return self.request.transport is not None

    def _allowed_tools(self, policy: Policy) -> dict[str, Tool]:
        tools = (tool for tool in self.requests.gate.toolbox.for_programs() if tool.name != _CHECK_REQUEST.name)
        return {tool.name: tool for tool in tools if policy.allows_key_to_call(self.account, tool.name)}

    async def _validate(self, name: str, arguments: Json) -> Call:
        gate = self.requests.gate
        origin = origin_of(self.account, "mcp")
        policy = await self.requests.transact(gate.policy)
        text = json.dumps(arguments, ensure_ascii=False)
        call = await validate(
            origin, name, text, self._allowed_tools(policy), policy, gate.redact, self.requests.data_dir
        )
        return replace(call, exposure=Exposure())

    def _listen_to_own_call(self, call_id: str, listener: str, tx: Transaction) -> Call:
        call = own_call(tx, self.account, call_id.strip())
        requests.listen(tx, call.id, listener)
        return call

    def _join_earlier_call(self, key: str, listener: str, tx: Transaction) -> Call | None:
        """Listen to the call that this one is a retry of, if there is one."""
        call = requests.retried(tx, key)
        if call is None or not _takes_retries(call, tx.now):
            return None
        if requests.is_being_handed_over(tx, call.id):
            raise _BeingHandedOver
        requests.listen(tx, call.id, listener)
        return call

    def _join_or_submit(self, new: Call, asked_key: str, listener: str, tx: Transaction) -> Call:
        if stored := calls.get(tx, new.id):
            return stored  # The reply to the commit was lost.
        retry_key = digest(self.account, new.tool, json.loads(new.arguments))
        if joined := self._join_earlier_call(retry_key, listener, tx):
            return joined
        call = self.requests.submit(tx, new, retry_key, asked_key)
        requests.listen(tx, call.id, listener)
        return call


class _BeingHandedOver(Exception):
    """The same call's outcome is on its way to a client. This is a repeat if that works, and a retry if not."""

    seconds = 0.05


def _takes_retries(call: Call, now: float) -> bool:
    """Whether the same call again is a retry of this one. It still is after its end, or it would run twice."""
    if call.state in UNSETTLED:
        return True
    if call.repeatable or call.state is CallState.WITHDRAWN:
        return False
    return now < max(call.decided_at, call.started_at or 0) + UNCLAIMED_FOR


def _ask_later(status: str, call: Call) -> types.CallToolResult:
    return _result(f"{status}. For the outcome, call {_CHECK_REQUEST.name} with the id {call.id}")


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
