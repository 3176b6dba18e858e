"""`countersign hook`: answer a coding agent that asks whether it may use a tool.

An agent goes on when its hook fails or runs out of time, so every way out of here but a permit is a refusal.
"""

import json
import signal
import sys
from argparse import Namespace
from contextlib import suppress
from types import FrameType

from bot.cli.client.events import EventName, action_of, read_event
from bot.cli.client.masking import Mask
from bot.cli.client.request import Bot, Json, NotPermitted, Request, say
from bot.cli.client.saved import saved_bot

REFUSED = 2
"""The one exit status that stops every agent."""
_EXPIRY_LAG = 1
"""Seconds past the time-out in which the bot can say that the request has expired."""
_WITHDRAW_WITHIN = 3
_ENDING = signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM


class _Interrupted(BaseException):
    """A signal came, or the time is up. The text says which."""


def run(arguments: Namespace) -> int:
    if arguments.install:
        from bot.cli.client.install import AGENTS, install

        return install(AGENTS[arguments.install], arguments.timeout, arguments.every_call)
    name = None
    try:
        _interrupt_after(arguments.timeout + _EXPIRY_LAG)
        name, event = read_event(sys.stdin.buffer.read())
        _get_permission(event, arguments.timeout)
        _ignore_signals()
    except BaseException as error:
        _ignore_signals()
        return _refuse(name, _reason_for(error))
    if name is EventName.PERMISSION_REQUEST:
        _print_decision({"behavior": "allow"})
    return 0


def _get_permission(event: Json, timeout: int) -> None:
    # The file comes first, as a project's own settings can put anything in the agent's environment.
    bot = saved_bot() or Bot.from_environment()
    asked = action_of(event, Mask(bot.key)) | {"expires_in": timeout, "reports": False}
    request = Request(bot, asked, tell=lambda remark: None)
    try:
        request.get_permission()
    except BaseException as error:
        if request.is_unstarted or not isinstance(error, NotPermitted):
            with suppress(BaseException):  # If this fails too, the request expires.
                _interrupt_after(_WITHDRAW_WITHIN)
                request.withdraw()
        raise


def _reason_for(error: BaseException) -> str:
    if isinstance(error, NotPermitted | _Interrupted):
        return str(error)
    return f"the hook failed with {type(error).__name__}"  # Its text might quote a secret.


def _refuse(event: EventName | None, reason: str) -> int:
    message = f"{reason}. This call is not permitted; do not try it in another way."
    if event is EventName.PERMISSION_REQUEST:
        _print_decision({"behavior": "deny", "message": f"countersign: {message}"})
        return 0
    say(message)
    return REFUSED


def _print_decision(decision: Json) -> None:
    output = {"hookEventName": EventName.PERMISSION_REQUEST, "decision": decision}
    print(json.dumps({"hookSpecificOutput": output}), flush=True)


def _interrupt_after(seconds: int) -> None:
    """Raise _Interrupted at the first signal, or after these seconds, whatever the process is waiting for."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        _ignore_signals()
        if number == signal.SIGALRM:
            raise _Interrupted("no decision came before the hook's time-out")
        raise _Interrupted(f"the hook got {signal.Signals(number).name}")

    for number in _ENDING:
        signal.signal(number, interrupt)
    signal.alarm(seconds)


def _ignore_signals() -> None:
    for number in _ENDING:
        signal.signal(number, signal.SIG_IGN)
