"""The HTTP API. docs/reference/openapi.yaml describes it."""

import asyncio
import codecs
import hashlib
import hmac
import importlib
import json
import logging
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from bot.api.requests import ApiError, Report, Requests
from bot.core.records import UNSETTLED, Call, CallState, Json
from bot.gate.execution import LONGEST_RESULT
from tools._host import SettingError, require

log = logging.getLogger(__name__)

LARGEST_BODY = 256 * 1024
DEEPEST_BODY = 32
MOST_CONNECTIONS = 2000
"""HTTP requests in progress, long polls among them, for each key on each replica."""
BODY_PATIENCE = 10
"""Seconds in which a request's body must arrive."""

Handler = Callable[[web.Request, str], Awaitable[web.StreamResponse]]
"""Answers an HTTP request, given the account of its key."""
Model = TypeVar("Model", bound=BaseModel)


class NewRequest(BaseModel):
    """The body of POST /v1/requests."""

    model_config = ConfigDict(extra="forbid")
    action: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    arguments: Json = {}
    reason: str = Field("", max_length=4000)


class Outcome(BaseModel):
    """The body of POST /v1/requests/{id}/finish."""

    model_config = ConfigDict(extra="forbid")
    state: Report
    result: str = Field("", max_length=LONGEST_RESULT)


class Poll(BaseModel):
    """The query of GET /v1/requests/{id}."""

    wait: float = Field(0, ge=0, le=3600, allow_inf_nan=False)


class Routes:
    """The API's handlers, behind the check of the key."""

    def __init__(self, requests: Requests, keys: Mapping[str, str], mcp_wait: float) -> None:
        self._requests = requests
        self._mcp_wait = mcp_wait
        self._digests = {account: _digest(secret) for account, secret in keys.items()}
        self._in_progress = Counter[str]()
        self.paths: dict[str, dict[str, Handler]] = {
            "/v1/requests": {"POST": self._ask},
            "/v1/requests/{id}": {"GET": self._read, "DELETE": self._withdraw},
            "/v1/requests/{id}/start": {"POST": self._start},
            "/v1/requests/{id}/finish": {"POST": self._finish},
            "/mcp": {"POST": self._mcp},
        }

    def table(self) -> list[web.RouteDef]:
        paths = {**self.paths, "/v1/{other:.*}": {}}
        return [web.route("*", path, partial(self._handle, methods)) for path, methods in paths.items()]

    async def _handle(self, methods: Mapping[str, Handler], request: web.Request) -> web.StreamResponse:
        """Check the key, the method and the key's load, then run the handler and word its errors."""
        account = self._account_of(request)
        if not account:
            why = "send one of BOT_API_KEYS' secrets as Authorization: Bearer SECRET"
            return _error(HTTPStatus.UNAUTHORIZED, why, {"WWW-Authenticate": "Bearer"})
        if not methods:
            return _error(HTTPStatus.NOT_FOUND, "there is no such route")
        if request.method not in methods:
            return _error(HTTPStatus.METHOD_NOT_ALLOWED, f"use {' or '.join(methods)}", {"Allow": ", ".join(methods)})
        if self._in_progress[account] >= MOST_CONNECTIONS:
            return _error(HTTPStatus.TOO_MANY_REQUESTS, f"this key has {MOST_CONNECTIONS} HTTP requests in progress")
        self._in_progress[account] += 1
        try:
            return await methods[request.method](request, account)
        except ApiError as refusal:
            return _error(refusal.status, self._requests.gate.redact(str(refusal)))
        except Exception:
            log.exception("A request of %s failed", account)
            return _error(HTTPStatus.INTERNAL_SERVER_ERROR, "something went wrong; the bot's log says what")
        finally:
            self._in_progress[account] -= 1

    def _account_of(self, request: web.Request) -> str:
        """The account of the request's key, or "" if it has no valid one.

        Digests of all the keys are compared, so the time taken tells nothing of any secret, or of its length.
        """
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        given = _digest(secret.strip())
        matches = [account for account, known in self._digests.items() if hmac.compare_digest(known, given)]
        return matches[0] if matches and scheme.lower() == "bearer" else ""

    async def _ask(self, request: web.Request, account: str) -> web.Response:
        new = _validated(NewRequest, await _read_json(request))
        call = await self._requests.ask(account, new.action, new.arguments, new.reason, _idempotency_key(request))
        return _request_response(call, HTTPStatus.CREATED)

    async def _read(self, request: web.Request, account: str) -> web.Response:
        def connected() -> bool:
            return request.transport is not None

        seconds = _validated(Poll, dict(request.query)).wait
        call = await self._requests.read(account, request.match_info["id"], [CallState.WAITING], seconds, connected)
        return _request_response(call)

    async def _start(self, request: web.Request, account: str) -> web.Response:
        return _request_response(
            await self._requests.start(account, request.match_info["id"], _idempotency_key(request))
        )

    async def _finish(self, request: web.Request, account: str) -> web.Response:
        report = _validated(Outcome, await _read_json(request))
        call = await self._requests.finish(account, request.match_info["id"], report.state, report.result)
        return _request_response(call)

    async def _withdraw(self, request: web.Request, account: str) -> web.Response:
        return _request_response(await self._requests.withdraw(account, request.match_info["id"]))

    async def _mcp(self, request: web.Request, account: str) -> web.StreamResponse:
        try:
            require("mcp", "mcp", setting="/mcp")
        except SettingError as error:
            raise ApiError(HTTPStatus.NOT_IMPLEMENTED, str(error)) from None
        await asyncio.to_thread(importlib.import_module, "bot.api.mcp")  # The SDK takes a second to import.
        from bot.api.mcp import McpRequest

        return await McpRequest(self._requests, request, account, self._mcp_wait).answer(await _read_json(request))


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="surrogateescape")).digest()


def _idempotency_key(request: web.Request) -> str:
    return request.headers.get("Idempotency-Key", "")


async def _read_json(request: web.Request) -> object:
    try:
        async with asyncio.timeout(BODY_PATIENCE):
            data = await request.clone(client_max_size=LARGEST_BODY).read()
        body = from_json(data.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except web.HTTPRequestEntityTooLarge:
        raise ApiError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body is over {LARGEST_BODY // 1024} KiB") from None
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise ApiError(HTTPStatus.REQUEST_TIMEOUT, f"the body did not arrive whole within {BODY_PATIENCE} s") from None
    except ValueError as error:
        raise ApiError(HTTPStatus.BAD_REQUEST, f"the body is not JSON in UTF-8 ({error})") from None
    _check_values(body, DEEPEST_BODY)
    return body


def _check_values(value: object, levels: int) -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise ApiError(HTTPStatus.BAD_REQUEST, "a number in the body is too large")
    if isinstance(value, dict | list):
        if not levels:
            raise ApiError(HTTPStatus.BAD_REQUEST, f"the body is nested more than {DEEPEST_BODY} levels deep")
        for item in value.values() if isinstance(value, dict) else value:
            _check_values(item, levels - 1)


def _validated(model: type[Model], given: object) -> Model:
    if not isinstance(given, dict):
        raise ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, "the body must be a JSON object")
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, f"{problem['loc'][0]}: {problem['msg']}") from None


def _request_response(call: Call, status: HTTPStatus = HTTPStatus.OK) -> web.Response:
    """A request as its program sees it. Never with the preview, which is for approvers."""
    request = {
        "id": call.id,
        "state": call.state,
        "result": call.result,
        "action": call.tool,
        "arguments": json.loads(call.arguments),
        "reason": call.origin.message,
        "decided_by": call.decided_by,
        "resolved_by": call.resolved_by,
        "expires_at": _deadline(call),
    }
    return web.json_response(request, status=status, headers={"Cache-Control": "no-store"})


def _deadline(call: Call) -> str | None:
    """When the time for the request's next step is up, if people or its program have to take that step."""
    if call.state is CallState.WAITING:
        deadline = call.expires_at
    elif call.is_action and call.state in UNSETTLED:
        deadline = call.due_at
    else:
        return None
    return datetime.fromtimestamp(deadline, UTC).isoformat(timespec="seconds")


def _error(status: HTTPStatus, message: str, headers: Mapping[str, str] | None = None) -> web.Response:
    return web.json_response({"error": message}, status=status, headers=headers)
