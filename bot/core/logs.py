"""Log lines, as text or JSON, with the chat and turn that they are about and without secrets."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

from bot.core.redaction import Redactor
from bot.core.settings.process import ProcessSettings

current_chat: ContextVar[str] = ContextVar("chat", default="")
current_turn: ContextVar[str] = ContextVar("turn", default="")


def configure(settings: ProcessSettings, redact: Redactor) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(redact, as_json=settings.bot_log_format == "json"))
    level = logging.getLevelNamesMapping()[settings.bot_log_level.upper()]
    # Below warnings, libraries log whole requests, with what people wrote and with signed URLs.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.captureWarnings(True)
    # In an outage it warns many times a second, and the store says the same once.
    logging.getLogger("psycopg.pool").setLevel(logging.WARNING if level == logging.DEBUG else logging.ERROR)
    for package in ("bot", "tools"):
        logging.getLogger(package).setLevel(level)


class _Formatter(logging.Formatter):
    def __init__(self, redact: Redactor, as_json: bool) -> None:
        super().__init__()
        self._redact = redact
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        about = {variable.name: variable.get() for variable in (current_chat, current_turn) if variable.get()}
        message = self._redact(super().format(record))
        if self._as_json:
            line = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
            return json.dumps(line | about)
        return " ".join([time, record.levelname, *(f"{name}={value}" for name, value in about.items()), message])
