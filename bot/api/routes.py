"""The HTTP API. docs/reference/openapi.yaml describes it."""

import asyncio
import hashlib
import hmac
import importlib
import json
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from typing import Annotated

from aiohttp import web
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from bot.api.bodies import read_json, validated
from bot.api.origins import is_among, own_origins
from bot.api.requests import ApiError, Report, Requests
from bot.core.call import UNSETTLED, Call, CallState, Terms
from bot.core.records import Json
from bot.core.settings.process import OperationsSettings
from bot.gate.execution import LONGEST_RESULT
from bot.policy.file import parse_any_account
from bot.settings.chat import parse_login
from tools._host import SettingError, require

log = logging.getLogger(__name__)

MOST_CONNECTIONS = 2000
"""HTTP requests in progress, long polls among them, for each key on each replica."""
ARRIVED_AT = web.RequestKey("arrived_at", float)
"""When the server read a request, by the monotonic clock. Its handler may start seconds later."""
Handler = Callable[[web.Request, str], Awaitable[web.StreamResponse]]
"""Answers an HTTP request, given the account of its key."""


def _account(text: str) -> str:
    if ":" not in text:
        raise ValueError("write an account with its platform, as in login:pat or telegram:1")
    return parse_login(text) or parse_any_account(text)


# The body of POST /v1/requests.
class NewRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")
    action: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    arguments: Json = {}
    reason: str = Field("", max_length=4000)
    on_behalf_of: Annotated[str, Field(max_length=200), AfterValidator(_account)] | None = None
    expires_in: float | None = Field(None, gt=0, strict=True)
    reports: bool = Field(True, strict=True)


# The body of POST /v1/requests/{id}/finish.
class Outcome(BaseModel):
    model_config = ConfigDict(extra="forbid")
    state: Report
    result: str = Field("", max_length=LONGEST_RESULT)


class Poll(BaseModel):
    """The query of GET /v1/requests/{id}, and of /mcp."""

    wait: float = Field(0, ge=0, le=3600, allow_inf_nan=False)


class Routes:
    """The API's handlers, behind the check of the key."""

    def __init__(self, requests: Requests, keys: Mapping[str, Collection[str]], settings: OperationsSettings) -> None:
        self._requests = requests
        self._mcp_wait = settings.bot_mcp_wait
        self._own_origins = own_origins(settings)
        self._digests = [(account, _digest(secret)) for account, secrets in keys.items() for secret in secrets]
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
        origin = request.headers.get("Origin")
        if request.path.endswith("/mcp") and origin is not None and not is_among(origin, self._own_origins):
            return _error(HTTPStatus.FORBIDDEN, "a web page of another origin may not use /mcp")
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
        matches = [account for account, known in self._digests if hmac.compare_digest(known, given)]
        return matches[0] if matches and scheme.lower() == "bearer" else ""

    async def _ask(self, request: web.Request, account: str) -> web.Response:
        new = validated(NewRequest, await read_json(request))
        terms = Terms(new.on_behalf_of or "", new.expires_in, new.reports)
        call = await self._requests.ask(
            account, new.action, new.arguments, new.reason, terms, _idempotency_key(request)
        )
        return _request_response(call, HTTPStatus.CREATED)

    async def _read(self, request: web.Request, account: str) -> web.Response:
        def connected() -> bool:
            return request.transport is not None

        seconds = validated(Poll, dict(request.query)).wait
        call = await self._requests.read(account, request.match_info["id"], [CallState.WAITING], seconds, connected)
        return _request_response(call)

    async def _start(self, request: web.Request, account: str) -> web.Response:
        return _request_response(
            await self._requests.start(account, request.match_info["id"], _idempotency_key(request))
        )

    async def _finish(self, request: web.Request, account: str) -> web.Response:
        report = validated(Outcome, await read_json(request))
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

        wait = validated(Poll, {"wait": self._mcp_wait, **request.query}).wait
        answer_by = request[ARRIVED_AT] + wait
        return await McpRequest(self._requests, request, account, answer_by).answer(await read_json(request))


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="surrogateescape")).digest()


def _idempotency_key(request: web.Request) -> str:
    return request.headers.get("Idempotency-Key", "")


def _request_response(call: Call, status: HTTPStatus = HTTPStatus.OK) -> web.Response:
    """A request as its program sees it. Never with the preview, which is for approvers."""
    request = {
        "id": call.id,
        "state": call.state,
        "result": call.result,
        "action": call.tool,
        "arguments": json.loads(call.arguments),
        "reason": call.origin.message,
        "on_behalf_of": call.origin.terms.on_behalf_of or None,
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
