"""What a tool is, and the decorator that makes one from a function."""

import inspect
import re
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import MethodType
from typing import Any, Self, TypeVar, overload

from pydantic import ValidationError

from tools._api.results import as_text
from tools._api.schema import Json, Signature, explain
from tools._api.threads import in_own_thread
from tools._api.titles import MoneyOption, missing_arguments, parse_money, parse_title

Function = TypeVar("Function", bound=Callable[..., Any])
Approval = bool | int | Callable[..., bool | int]


class ToolError(Exception):
    """A message for the model. Raising it says that nothing happened."""


class TurnedAway(ToolError):
    """This try did nothing, as the service is away or still busy with an earlier try. Another may get through."""


class OutcomeUnknown(Exception):
    """A message for the model: the service answered with an error, or not at all, and may have acted first."""


class ReportedError(OutcomeUnknown):
    """A server's own word that the call went wrong, which says nothing of what it did first."""


class RichResult(str):
    """A result's text for the model, together with the whole result for an MCP client."""

    whole: Json
    """As the protocol has it: `content`, and perhaps `structuredContent`."""

    def __new__(cls, text: str, whole: Json) -> Self:
        result = super().__new__(cls, text)
        result.whole = whole
        return result


@dataclass(frozen=True, kw_only=True)
class Context:
    """About the call being run. A parameter of this type is hidden from the model."""

    user: str
    """Who asked, such as `telegram:1`."""
    chat: str
    """Where they asked, such as `slack:C1`."""
    folder: Path
    """The chat's own folder."""
    call_id: str
    """The same on every try of this call, so it serves as an idempotency key."""


Binder = Callable[[Json, Context], Callable[[], Any]]
"""Gives a function its arguments, without calling it."""


@dataclass(frozen=True)
class ToolSpec:
    """What a model is told about a tool."""

    name: str
    description: str
    parameters: Json
    repeatable: bool = field(default=False, kw_only=True)
    """Not sent. It decides whether a model may use it again in a turn."""


@dataclass(frozen=True, kw_only=True)
class Tool(ToolSpec):
    """A tool as the bot checks and runs it. `tool` explains the options."""

    validate: Callable[[Json], Json]
    """Gives the arguments exactly as they will run, defaults filled in, or raises ToolError."""
    approvals: int | Callable[[Json, Context], int]
    """How many admins must approve."""
    run: Callable[[Json, Context], Awaitable[str]]
    idempotent: bool = False
    """Its service acts once for each `Context.call_id`, so a call whose outcome is unknown may be sent again."""
    timeout: float = 30
    preview: Callable[[Json, Context], Awaitable[str]] | None = None
    destinations: tuple[str, ...] = ()
    trusted_result: bool = False
    outbound: bool = False
    title: str = ""
    money: MoneyOption | None = None
    target: str = ""
    """Where and how it sends its calls, if a setting decides that. A waiting call fails when this changes."""
    for_mcp_clients: Json = field(default_factory=dict)
    """What else its MCP server says of it, in the protocol's names: `title`, `annotations` and `outputSchema`."""
    requester_confirms: bool = False
    """Only for the bot's own tools: whoever asks must approve each call, besides those whom the policy names."""


@overload
def tool(function: Function, /) -> Function: ...
@overload
def tool(
    *,
    approval: Approval = False,
    repeatable: bool = False,
    idempotent: bool = False,
    timeout: float = 30,
    preview: Callable[..., object] | None = None,
    destinations: Collection[str] = (),
    trusted_result: bool = False,
    outbound: bool = False,
    title: str | None = None,
    money: Mapping[str, str | bool] | None = None,
) -> Callable[[Function], Function]: ...
def tool(
    function: Function | None = None,
    /,
    *,
    approval: Approval = False,
    repeatable: bool = False,
    idempotent: bool = False,
    timeout: float = 30,
    preview: Callable[..., object] | None = None,
    destinations: Collection[str] = (),
    trusted_result: bool = False,
    outbound: bool = False,
    title: str | None = None,
    money: Mapping[str, str | bool] | None = None,
) -> Function | Callable[[Function], Function]:
    """Offer a function, sync or async, to the model. The function itself is returned unchanged.

    Args:
        approval: How many admins must approve a call: a bool, a number, or a function that takes any of the tool's
            arguments by name, and a Context, and returns one.
        repeatable: Running it twice is harmless, so it may be retried.
        idempotent: The tool gives `context.call_id` to its service as an idempotency key, and the service honours it.
            A call that ends in a crash, a time-out or an unexpected error is then sent again.
        timeout: Seconds that a call may take.
        preview: Takes the same as an approval function, may be async, and returns what approvers should see. It must
            have no effects. If its text has changed by the time that the call would start, the call fails.
        destinations: The arguments that say where something goes, or what is acted on.
        trusted_result: No outsider can write or plant what the tool returns.
        outbound: The tool gives its arguments to a public service, as a web search does.
        title: What a call does, for people, as in "Refund {cents} on order {order}".
        money: Which arguments are money, as in {"amount": "cents", "currency": "USD", "minor": True}. A currency in
            braces names an argument.
    """

    def mark(function: Function) -> Function:
        _check_function(function)
        name = function.__name__
        signature = Signature(function, hidden=Context)
        if not timeout > 0:
            raise TypeError(f"{name}: timeout must be a positive number of seconds")
        if isinstance(destinations, str) or not set(destinations) <= set(signature.names):
            raise TypeError(f"{name}: destinations must be a list of its arguments' names, from {signature.names}")
        checked_title, checked_money = _check_wording(name, title, money, signature)
        vars(function)["_tool"] = Tool(
            name,
            signature.description,
            signature.schema,
            validate=partial(_validate, signature),
            approvals=_approval_function(approval, signature) if callable(approval) else _admin_count(approval),
            run=partial(_run, partial(_bind, function, signature, signature.names, signature.hidden)),
            repeatable=repeatable,
            idempotent=idempotent,
            timeout=timeout,
            preview=preview and partial(_run, _binder(preview, "preview", signature)),
            destinations=tuple(destinations),
            trusted_result=trusted_result,
            outbound=outbound,
            title=checked_title,
            money=checked_money,
        )
        return function

    return mark if function is None else mark(function)


def definition(value: object) -> Tool | None:
    """The tool behind a function that `@tool` marked."""
    # Statically, because a module's other values may be proxies that act on any attribute.
    found = inspect.getattr_static(value.__func__ if type(value) is MethodType else value, "_tool", None)
    if not isinstance(found, Tool):
        return None
    if inspect.getattr_static(getattr(value, "__wrapped__", None), "_tool", None) is found:
        raise TypeError(f"{found.name}: put @tool above the other decorators, or calls would skip them")
    return found


def built(function: Callable[..., Any]) -> Tool:
    """Like `definition`, for a function that is known to be marked."""
    found: Tool = vars(function)["_tool"]
    return found


def origin(function: Callable[..., Any]) -> tuple[str, int]:
    """The file and line where a tool's function is written."""
    code = inspect.unwrap(function).__code__
    return code.co_filename, code.co_firstlineno


def _check_function(function: Callable[..., Any]) -> None:
    if not inspect.isroutine(function):
        raise TypeError("@tool goes on a function, and takes its options by name, as in @tool(approval=True)")
    name = function.__name__
    if not re.fullmatch(r"\w{1,64}", name, re.ASCII):
        raise TypeError(f"{name}: models accept only names of 1 to 64 ASCII letters, digits and underscores")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"{name}: a tool returns its result, and cannot yield")
    # Python would let a second def replace the first in silence, and with it the first one's approval rule.
    earlier = inspect.unwrap(function).__globals__.get(function.__qualname__)
    if definition(earlier):
        file, line = origin(function)
        earlier_file, earlier_line = origin(earlier)
        if file == earlier_file and line != earlier_line:
            raise TypeError(f"line {earlier_line} already has a tool named {name}; rename one")


def _check_wording(name: str, title: object, money: object, signature: Signature) -> tuple[str, MoneyOption | None]:
    try:
        template = "" if title is None else parse_title(title)
    except ValueError as error:
        raise TypeError(f"{name}: title: {error}") from None
    try:
        option = None if money is None else parse_money(money)
    except ValueError as error:
        raise TypeError(f"{name}: money: {error}") from None
    if mistake := next(missing_arguments(template, option, signature.names), None):
        raise TypeError(f"{name}: {mistake}")
    return template, option


def _validate(signature: Signature, arguments: Json) -> Json:
    try:
        return signature.normalise(arguments)
    except ValidationError as error:
        raise ToolError(explain(error)) from None
    except UnicodeEncodeError:
        raise ToolError("an argument holds half of a character (a lone surrogate); send it whole") from None
    except Exception as error:  # From the author's own validator. The tool has not started.
        raise ToolError(f"the arguments could not be checked: {error}") from error


def _bind(
    function: Callable[..., Any],
    signature: Signature,
    names: Collection[str],
    contexts: Collection[str],
    arguments: Json,
    context: Context,
) -> Callable[[], Any]:
    try:
        values = signature.parse(arguments)
    except ValidationError as error:  # A date may have passed while the call waited. The tool has not started.
        raise ToolError(f"the arguments are no longer valid: {explain(error)}") from None
    return partial(function, **{name: values[name] for name in names}, **dict.fromkeys(contexts, context))


def _binder(function: Callable[..., Any], option: str, signature: Signature) -> Binder:
    """The Binder of an approval or preview function, which takes any of the tool's arguments and a Context.

    A lambda has no annotations, so a parameter named `context` counts as one.
    """
    parameters = inspect.signature(function).parameters.values()
    takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)
    names = [name for name in signature.names if takes_all or any(p.name == name for p in parameters)]
    others = (p for p in parameters if p.name not in names and p.kind is not p.VAR_KEYWORD)
    contexts = [
        p.name for p in others if p.annotation in (Context, "Context") or p.name in ("context", *signature.hidden)
    ]
    try:
        inspect.signature(function).bind(**dict.fromkeys(names + contexts))
    except TypeError as error:
        known = ", ".join(signature.names)
        raise TypeError(f"the {option} function must take the tool's arguments by name ({known}): {error}") from None
    return partial(_bind, function, signature, names, contexts)


async def _run(bind: Binder, arguments: Json, context: Context) -> str:
    """Calls a function, in a thread unless it is async, and gives its result as text."""
    bound = bind(arguments, context)

    def call() -> object:  # A cursor can be read only in the thread that made it.
        result = bound()
        return result if inspect.isawaitable(result) else as_text(result)

    result = call() if inspect.iscoroutinefunction(bound) else await in_own_thread(call)
    try:
        # A plain wrapper around an async function also hands back a coroutine.
        return as_text(await result if inspect.isawaitable(result) else result)
    except SystemExit as error:  # It would end the bot.
        raise RuntimeError(repr(error)) from error


def _admin_count(approval: object) -> int:
    if not isinstance(approval, int) or approval < 0:
        raise TypeError(f"approval must be True, False or a number of admins, not {approval!r}")
    return int(approval)


def _approval_function(decide: Callable[..., bool | int], signature: Signature) -> Callable[[Json, Context], int]:
    if inspect.iscoroutinefunction(decide):
        raise TypeError("the approval function cannot be async")
    bind = _binder(decide, "approval", signature)
    return lambda arguments, context: _admin_count(bind(arguments, context)())
