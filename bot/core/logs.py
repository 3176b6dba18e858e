"""Log lines, as text or JSON, with the chat and turn that they are about and without secrets or message text."""

import copy
import json
import logging
import os
import re
import sqlite3
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import TypeGuard

from pydantic import ValidationError

from bot.core.redaction import Redactor
from bot.core.retry import Outage
from bot.core.settings.process import ProcessSettings
from tools._host import SettingError

current_chat: ContextVar[str] = ContextVar("chat", default="")
current_turn: ContextVar[str] = ContextVar("turn", default="")


def configure(settings: ProcessSettings, redact: Redactor) -> None:
    """Set up logging for the process."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(redact, as_json=settings.bot_log_format == "json"))
    level = logging.getLevelNamesMapping()[settings.bot_log_level.upper()]
    # Below warnings, libraries log whole requests, with what people wrote and with signed URLs.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.captureWarnings(True)
    # In an outage it warns many times a second, and the store says the same once.
    logging.getLogger("psycopg.pool").setLevel(logging.WARNING if level == logging.DEBUG else logging.ERROR)
    # It prints a traceback whenever its worker loses a connection, which the runner reports in a line.
    logging.getLogger("procrastinate").setLevel(logging.WARNING if level == logging.DEBUG else logging.CRITICAL)
    for package in ("bot", "tools"):
        logging.getLogger(package).setLevel(level)


@contextmanager
def collect_warnings() -> Iterator[list[str]]:
    """Gather warnings in a list. While it lasts, warnings go to the list and not to the log."""
    texts: list[str] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            texts.append(_text(record))

    before = logging.root.handlers
    logging.root.handlers = [Collector(logging.WARNING)]
    try:
        yield texts
    finally:
        logging.root.handlers = before


class _Formatter(logging.Formatter):
    def __init__(self, redact: Redactor, as_json: bool) -> None:
        super().__init__()
        self._redact = redact
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        about = {variable.name: variable.get() for variable in (current_chat, current_turn) if variable.get()}
        message = self._redact(_text(record))
        if self._as_json:
            line = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
            return json.dumps(line | about)
        return " ".join([time, record.levelname, *(f"{name}={value}" for name, value in about.items()), message])


def _text(record: logging.LogRecord) -> str:
    """A record's message and traceback.

    An exception's message may quote what a person wrote, so a summary stands in its place.
    """
    record = copy.copy(record)  # Other handlers get it too.
    if isinstance(record.args, tuple):
        record.args = tuple(_summary(arg) if _quotes_data(arg) else arg for arg in record.args)
    text = re.sub(r"input_value=.*, (?=input_type=)", "", record.getMessage())  # pydantic's, once made a string.
    if record.exc_info and (error := record.exc_info[1]):
        if isinstance(error, Outage):
            return f"{text}: {error}"
        if str(error):  # Libraries repeat it in their own line.
            text = re.sub(rf"{re.escape(repr(error))}|(?<!\w){re.escape(str(error))}(?!\w)", "…", text)
        text = f"{text}\n{traceback_of(error)}"
    return text


def _quotes_data(value: object) -> TypeGuard[BaseException]:
    """Whether this is an exception whose message may quote data.

    Unlike a service's error, which the line that logs it has chosen to show.
    """
    about_data = isinstance(value, ValueError | LookupError | AssertionError | sqlite3.Error | BaseExceptionGroup)
    return about_data or (isinstance(value, Exception) and hasattr(value, "sqlstate"))


def _summary(error: BaseException) -> str:
    """Its type, and what it says in codes and in the program's own names."""
    detail = getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None)
    if isinstance(error, ValidationError):
        detail = f"{error.title} ({', '.join(sorted({problem['type'] for problem in error.errors()}))})"
    elif isinstance(error, OSError) and error.errno:
        detail = os.strerror(error.errno)
    elif isinstance(error, SettingError | NameError | AttributeError | ImportError):
        detail = str(error)
    return f"{type(error).__name__}: {detail}" if detail else type(error).__name__


def log_tool_error(log: logging.Logger, tool: str, error: BaseException) -> None:
    """Log that a tool raised an exception.

    A tool's exception may say anything, whatever its type, so its message is only for the debug level.
    """
    if log.isEnabledFor(logging.DEBUG):
        trace = "".join(traceback.format_exception(error)).rstrip()
    else:
        trace = traceback_of(error, summary=lambda each: type(each).__name__)
    log.warning("%s raised %s\n%s", tool, type(error).__name__, trace)


def traceback_of(
    error: BaseException, later: tuple[BaseException, ...] = (), summary: Callable[[BaseException], str] = _summary
) -> str:
    """An exception's traceback. As Python prints it, causes first, but with summaries for the messages."""
    cause = error.__cause__ if error.__suppress_context__ else error.__context__
    causes = (cause, *(error.exceptions if isinstance(error, BaseExceptionGroup) else ()))
    earlier = [f"{traceback_of(each, (*later, error), summary)}\n" for each in causes if each and each not in later]
    frames = traceback.format_tb(error.__traceback__)
    return "".join([*earlier, "Traceback (most recent call last):\n", *frames, summary(error)])
