"""The bot's tools for MCP clients, behind the gate.

The SDK's server lives for one HTTP request and has no session, so any replica can answer, also after a restart.
Once a call is stored, the chat's worker runs it, and nothing that a client does to its connection touches it.
"""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus
from importlib.metadata import version
from itertools import count
from typing import Any

from aiohttp import web
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from bot.agent.prompts import result_for_model
from bot.api.asgi import Relay
from bot.api.requests import STORE_PATIENCE, ApiError, Requests, digest, origin_of, own_call
from bot.core.call import UNSETTLED, Call, CallState
from bot.core.records import Json
from bot.core.retry import retrying
from bot.core.verdicts import Exposure
from bot.gate.validation import validate
from bot.policy.policy import Policy
from bot.store import calls, requests
from bot.store.base import T, Transaction
from tools._host import Tool

UNCLAIMED_FOR = 3600
"""Seconds from a call's decision in which a retry gets an outcome that its client missed."""
PROGRESS_EVERY = 2
"""Seconds. Clients that restart their time-out at each progress may have one of only five."""
LATE_AFTER = 2
"""Seconds past a request's `wait`. Its client may be giving up just as a later answer is written, and never read it."""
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
_IN_DOUBT = "[The outcome is unknown. It may have taken effect. Do not try again; tell the person.]"
_JOINED = "[This is the outcome of the same call, made earlier. Nothing was run again. A further call is a new one.]"
_ONLY_TEXT = "[The call succeeded, so do not repeat it. This is an error only because its result has no structure.]"


@dataclass
class McpRequest:
    """One HTTP request to /mcp, and its answer.

    A *listener* is a client's request that waits for a call's outcome. An outcome is *handed over* once it has been
    written to a listener in time. Until then, the same call again is a retry, and joins the first one.
    """

    requests: Requests
    request: web.Request
    account: str
    answer_by: float
    """When the client's `wait` ends, by the monotonic clock."""
    _listener: str = ""
    """What names this request in the store."""
    _given_up: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when the client cancels this request, or is refused. Its connection may stay open."""
    _handing_over: Call | None = None
    """The call whose outcome the answer holds."""

    async def answer(self, message: object) -> web.StreamResponse:
        """Have the SDK answer one JSON-RPC message, and record whether an outcome in it was handed over."""
        match message:
            # So says a legacy client that has timed out. It leaves its connection open, but will drop the answer.
            case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                await self.requests.stop_listening(self.account, digest(self.account, request_id))
        server = Server("countersign", version=_VERSION, on_list_tools=self._list_tools, on_call_tool=self._call_tool)
        manager = StreamableHTTPSessionManager(server, json_response=not self._wants_progress(message), stateless=True)
        relay = Relay(self.request)
        async with manager.run():
            await relay.serve(manager.handle_request, json.dumps(message).encode())
        if call := self._handing_over:
            was_sent = relay.is_whole and time.monotonic() < self.answer_by + LATE_AFTER
            with suppress(ApiError):
                await self.requests.change(
                    self.account, lambda tx: requests.end_hand_over(tx, call.id, self._listener, was_sent)
                )
        return relay.response

    def _wants_progress(self, message: object) -> bool:
        """Whether the answer must be a stream of events, as progress can be sent in no other."""
        match message:
            case {"method": "tools/call", "params": {"_meta": {"progressToken": _}}}:
                return "text/event-stream" in self.request.headers.get("Accept", "")
        return False

    async def _list_tools(self, context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        given = self._allowed_tools(await self.requests.transact(self.requests.gate.policy)).values()
        return types.ListToolsResult(tools=[*map(_described, given), _CHECK_REQUEST])

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        self._listener = digest(self.account, context.request_id)
        self.requests.listeners[self._listener] = self._given_up
        progress = asyncio.create_task(_report_progress(context))
        try:
            result = await self._outcome(params.name, params.arguments or {})
        finally:
            progress.cancel()
        # A client holds all but an error to the tool's output schema, and would drop this text unread.
        tool = self.requests.gate.toolbox.find(params.name)
        if tool and "outputSchema" in tool.for_mcp_clients and result.structured_content is None:
            if self._handing_over and not result.is_error:
                result.content.append(types.TextContent(text=_ONLY_TEXT))
            result.is_error = True
        return result

    async def _outcome(self, name: str, arguments: Json) -> types.CallToolResult:
        """Make a call or join one, and wait. Gives its outcome, or else the id by which to ask for that."""
        try:
            if name == _CHECK_REQUEST.name:
                check = partial(self._listen_to_own_call, str(arguments.get("id")))
                call = await self.requests.change(self.account, check)
                has_joined = False
            else:
                call, has_joined = await self._join_or_make(name, arguments)
        except ApiError as refusal:
            self._given_up.set()  # A transaction that has timed out may still be running.
            return _result(f"Error: {refusal}", is_error=True)
        if not call.was_valid:
            return _result(result_for_model(call.id, call.state, call.result), is_error=True)
        try:
            seconds = max(0, self.answer_by - time.monotonic())
            call = await self.requests.read(self.account, call.id, UNSETTLED, seconds, self._is_awaited)
            if call.state in UNSETTLED:
                is_waiting = call.state is CallState.WAITING
                return _ask_later("Not run yet: it waits for approval" if is_waiting else "Still running", call)
            whole = await self.requests.change(self.account, partial(_begin_hand_over, call))
        except ApiError:  # The call exists, and may run. An error would tell the client otherwise.
            return _ask_later("The bot cannot say yet how it stands", call)
        self._handing_over = call
        result = _result_of(call, whole)
        if has_joined:
            result.content.append(types.TextContent(text=_JOINED))
        return result

    async def _join_or_make(self, name: str, arguments: Json) -> tuple[Call, bool]:
        """The call that this one is a retry of, or else a new one. With it, whether it is the earlier one.

        A retry is looked for before validation too, which may well fail now that the call has run.
        """
        asked_key = digest(self.account, name, arguments)
        call = await self._once_handed_over(partial(self._join_earlier_call, asked_key))
        if call:
            return call, True
        new = await self._validate(name, arguments)
        if not new.was_valid:
            return new, False
        call = await self._once_handed_over(partial(self._join_or_submit, new, asked_key))
        return call, call.id != new.id

    async def _once_handed_over(self, work: Callable[[Transaction], T]) -> T:
        """Do some work under the key's lock, trying again while an outcome that it needs is being handed over."""
        attempt = partial(self.requests.change, self.account, work)
        return await retrying(attempt, _BeingHandedOver)

    def _is_awaited(self) -> bool:
        """Whether the client may still be waiting for an outcome from this request."""
        return self.request.transport is not None and not self._given_up.is_set()

    def _listen(self, tx: Transaction, call: Call) -> None:
        """Become the call's listener. A request that was given up leaves that to its retry."""
        if self._is_awaited():
            requests.listen(tx, call.id, self._listener)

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

    def _listen_to_own_call(self, call_id: str, tx: Transaction) -> Call:
        call = own_call(tx, self.account, call_id.strip())
        self._listen(tx, call)
        return call

    def _join_earlier_call(self, key: str, tx: Transaction) -> Call | None:
        """Listen to the call that this one is a retry of, if there is one."""
        call = requests.retried(tx, key)
        if call is None or not _takes_retries(call, tx.now):
            return None
        if requests.is_being_handed_over(tx, call.id):
            raise _BeingHandedOver
        self._listen(tx, call)
        return call

    def _join_or_submit(self, new: Call, asked_key: str, tx: Transaction) -> Call:
        if stored := calls.get(tx, new.id):
            return stored  # The reply to the commit was lost.
        retry_key = digest(self.account, new.tool, json.loads(new.arguments))
        if joined := self._join_earlier_call(retry_key, tx):
            return joined
        # After a pause or a partition, its client may have retried on another replica, and had the outcome there.
        if not self._is_awaited():
            raise ApiError(HTTPStatus.REQUEST_TIMEOUT, "the client left before the call was stored")
        call = self.requests.submit(tx, new, retry_key, asked_key)
        self._listen(tx, call)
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


def _described(tool: Tool) -> types.Tool:
    described = {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters}
    return types.Tool.model_validate(described | tool.for_mcp_clients)


async def _report_progress(context: ServerRequestContext[Any]) -> None:
    """Tell a client that asked for progress, again and again, that its call is alive."""
    for seconds in count(PROGRESS_EVERY, PROGRESS_EVERY):
        await asyncio.sleep(PROGRESS_EVERY)
        await context.session.report_progress(seconds, message="Waiting for approval, or for the tool")


def _begin_hand_over(call: Call, tx: Transaction) -> str | None:
    """Note that the outcome is about to be sent. Returns the whole result, if one is kept."""
    requests.begin_hand_over(tx, call.id, seconds=STORE_PATIENCE)
    return requests.whole_result(tx, call.id)


def _result_of(call: Call, whole: str | None) -> types.CallToolResult:
    """An ended call's outcome: the tool's whole answer if that is kept, and no person has since had the last word."""
    is_error = call.state is not CallState.DONE
    if not whole or call.resolved_by:
        return _result(result_for_model(call.id, call.state, call.result), is_error)
    result = types.CallToolResult.model_validate_json(whole)
    if is_error:
        result.is_error = True
    if call.state is CallState.UNKNOWN:
        result.content.append(types.TextContent(text=_IN_DOUBT))
    return result


def _ask_later(status: str, call: Call) -> types.CallToolResult:
    return _result(f"{status}. For the outcome, call {_CHECK_REQUEST.name} with the id {call.id}")


def _result(text: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
