"""What a key can do with its requests. Each change is one transaction, which may be repeated after a lost reply."""

import asyncio
import hashlib
import json
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

from bot.api.watcher import Watcher
from bot.core.call import Call, CallState, Origin, Terms
from bot.core.records import Json, Person, new_id, route_to
from bot.core.verdicts import Exposure
from bot.gate.gate import Ending, Gate
from bot.store import calls, chats, requests
from bot.store.base import Store, T, Transaction

MOST_UNSETTLED = 100
"""The most open requests of one key. The gate has its own bound on those that wait for approval."""
STORE_PATIENCE = 10
"""Seconds for which a request waits for the store."""

Report = Literal["done", "failed", "unknown"]
"""What a program can say of an action that it started."""
_ENDINGS: Mapping[Report, Ending] = {
    "done": Ending.SUCCEEDED,
    "failed": Ending.HAD_NO_EFFECT,
    "unknown": Ending.IN_DOUBT,
}


class ApiError(Exception):
    """A refusal of an HTTP request. Its text is for the program."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def origin_of(account: str, kind: Literal["action", "mcp"]) -> Origin:
    """The origin of a new call that this key asks for."""
    return Origin(kind, new_id(), route_to(account), Person(account, account.partition(":")[2]))


def own_call(tx: Transaction, account: str, call_id: str) -> Call:
    """One of this key's requests. Another key's is not told from one that does not exist."""
    call = calls.get(tx, call_id) if call_id.isascii() and call_id.isalnum() else None
    if call is None or call.requester != account:
        raise ApiError(HTTPStatus.NOT_FOUND, "this key has no request with that id")
    return call


@dataclass(frozen=True)
class Requests:
    """What the HTTP routes and /mcp do with the gate and the store. An `account` here is always a key's."""

    store: Store
    gate: Gate
    watcher: Watcher
    data_dir: Path
    listeners: WeakValueDictionary[str, asyncio.Event] = field(default_factory=WeakValueDictionary)
    """The MCP requests that this process is answering, each with the event that says it was given up."""
    _changing: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    async def ask(
        self, account: str, action: str, arguments: Json, reason: str, terms: Terms, idempotency_key: str
    ) -> Call:
        """Ask for leave to do something. Without an idempotency key every request is a new one, with its own card."""
        redact = self.gate.redact
        text = json.dumps(arguments, ensure_ascii=False)
        kept_as_given = action + text + terms.on_behalf_of
        if redact(kept_as_given) != kept_as_given:
            raise ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, "the request holds one of the bot's secrets, such as a key")
        call = Call(
            id=new_id(),
            origin=replace(origin_of(account, "action"), message=redact(reason), terms=terms),
            tool=action,
            arguments=text,
            state=CallState.READY,
            tool_approvals=1,
            exposure=Exposure(),
        )
        retry_key = digest(account, idempotency_key or call.id)
        made = await self.change(
            account, lambda tx: requests.retried(tx, retry_key) or self.submit(tx, call, retry_key)
        )
        if _content_digest(made) != _content_digest(call):
            raise ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, "this Idempotency-Key was used for another request")
        return made

    def submit(self, tx: Transaction, call: Call, retry_key: str, asked_key: str | None = None) -> Call:
        """Give a new call to the gate, and store the keys by which a retry finds it."""
        # One that gets no report stays open only to wait for approval, and the gate bounds that.
        if call.origin.terms.reports and calls.count_unsettled(tx, call.chat) >= MOST_UNSETTLED:
            why = f"this key has {MOST_UNSETTLED} open requests; finish or withdraw some"
            raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, why)
        self.gate.submit(tx, call)
        requests.add(tx, call.id, retry_key, asked_key)
        if not call.origin.terms.reports:  # If it needs no card, a hook is answered in one exchange.
            self.gate.start_action(tx, own_call(tx, call.requester, call.id), retry_key)
        chats.wake(tx, call.chat)
        return own_call(tx, call.requester, call.id)

    async def read(
        self, account: str, call_id: str, wait_while: Collection[CallState], seconds: float, wanted: Callable[[], bool]
    ) -> Call:
        """A request as it stands, after waiting up to `seconds` for it to leave the states `wait_while`."""
        # Only the state is kept for the wait, as a thousand polls would each hold the arguments.
        if seconds and await self.transact(lambda tx: own_call(tx, account, call_id).state) in wait_while:
            await self.watcher.wait(account, call_id, wait_while, seconds, wanted)
        return await self.transact(lambda tx: own_call(tx, account, call_id))

    async def start(self, account: str, call_id: str, idempotency_key: str) -> Call:
        """Permit an action, or raise."""
        start_key = digest(account, idempotency_key or new_id())

        def start(tx: Transaction) -> tuple[bool, Call]:
            is_permitted = self.gate.start_action(tx, _own_action(tx, account, call_id), start_key)
            return is_permitted, own_call(tx, account, call_id)

        # Refused only after the commit, which keeps what the new verdict did to the call.
        is_permitted, call = await self.change(account, start)
        if not is_permitted:
            raise _conflict(call, "started")
        return call

    async def finish(self, account: str, call_id: str, report: Report, result: str) -> Call:
        """Take a program's word on how its action ended. The same report may come again."""
        result = self.gate.redact(result)

        def finish(tx: Transaction) -> Call:
            call = _own_action(tx, account, call_id)
            is_repeat = call.state == report and call.result == result
            if not is_repeat and not self.gate.finish(tx, call, _ENDINGS[report], result):
                raise _conflict(call, "finished")
            return own_call(tx, account, call_id)

        return await self.change(account, finish)

    async def withdraw(self, account: str, call_id: str) -> Call:
        def withdraw(tx: Transaction) -> Call:
            call = own_call(tx, account, call_id)
            is_repeat = call.state is CallState.WITHDRAWN
            if not is_repeat and not self.gate.withdraw(tx, call, by=call.origin.sender):
                raise _conflict(call, "withdrawn")
            return own_call(tx, account, call_id)

        return await self.change(account, withdraw)

    async def stop_listening(self, account: str, listener: str) -> None:
        """Note that a client has cancelled an MCP request, whose call may or may not be stored yet."""
        if given_up := self.listeners.get(listener):
            given_up.set()
        await self.change(account, partial(requests.stop_listening, listener=listener))

    async def change(self, account: str, work: Callable[[Transaction], T]) -> T:
        """Do some work under the lock of the key's chat.

        A key's changes take turns here. Waiting for that lock in the store, they would fill all its connections.
        """

        def under_lock(tx: Transaction) -> T:
            chats.lock(tx, account)
            return work(tx)

        async with _patience(), self._changing[account]:
            return await self.store.transact_retrying(under_lock)

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        async with _patience():
            return await self.store.transact_retrying(work)


@asynccontextmanager
async def _patience() -> AsyncIterator[None]:
    """Refuses the request if the store stays away."""
    try:
        async with asyncio.timeout(STORE_PATIENCE):
            yield
    except TimeoutError:
        raise ApiError(HTTPStatus.SERVICE_UNAVAILABLE, "the bot's store does not answer; try again") from None


def _content_digest(call: Call) -> str:
    return digest(call.tool, json.loads(call.arguments), call.origin.message, asdict(call.origin.terms))


def _own_action(tx: Transaction, account: str, call_id: str) -> Call:
    if not (call := own_call(tx, account, call_id)).is_action:
        raise ApiError(HTTPStatus.CONFLICT, "this is a call of one of the bot's tools, which the bot runs itself")
    return call


def _conflict(call: Call, wanted: str) -> ApiError:
    return ApiError(HTTPStatus.CONFLICT, f"the request is {call.state}, so it cannot be {wanted}")
