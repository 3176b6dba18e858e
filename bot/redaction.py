"""Keeping secrets, and characters that no database takes, out of text that is stored, shown or logged."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote

from tools._settings import tidy

_SECRET_NAME = re.compile(r"(^|_)(API)?(KEY|TOKEN|SECRET|PASSWORD|PASSWD)(_|$)(?!FILE|PATH|DIR|URL)", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"://[^:/@\s]*:(\S+)@|[?&]password=([^&\s]+)")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_SHORTEST = 8
"""Hiding a shorter value, such as the dummy key `ollama`, would garble ordinary words."""


class Redactor:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._secrets: list[str] = []
        for name, raw in environment.items():
            value = tidy(raw)
            if _SECRET_NAME.search(name):
                # A Telegram token is the bot's id, a colon and the secret.
                self.add([value, re.sub(r"^\d+:", "", value)])
            if password := _URL_PASSWORD.search(value):
                self.add([password[1] or password[2]])

    def add(self, secrets: Iterable[str]) -> None:
        spellings = {
            form for secret in secrets for form in (secret, unquote(secret), quote(secret, "", errors="ignore"))
        }
        known = {*self._secrets, *(form for form in spellings if len(form) >= _SHORTEST)}
        self._secrets = sorted(known, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return _UNSTORABLE.sub("\ufffd", text)
