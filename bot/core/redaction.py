"""Keeping secrets, and characters that no database takes, out of text that is stored, shown or logged."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote

from tools._host import tidy

_SECRET_NAME = re.compile(r"((^|_|API)KEY|TOKEN|SECRET|PASSWORD|PASSWD)(_|$)(?!FILE|PATH|DIR|URL)", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"://[^:/@\s]*(:(\S+)@)|[?&](password=([^&\s]+))")
_ORDINARY = re.compile(r".{0,7}|[a-z]{8,11}", re.DOTALL)
"""Hiding a dummy key such as `ollama`, or the password `postgres`, wherever it stands would garble other text."""
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Redactor:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._secrets: list[str] = []
        for name, raw in environment.items():
            value = tidy(raw)
            if _SECRET_NAME.search(name):
                # A Telegram token is the bot's id, a colon and the secret.
                self.add([value, re.sub(r"^\d+:", "", value)])
            if found := _URL_PASSWORD.search(value):
                in_context, password = found[1] or found[3], found[2] or found[4]
                if _ORDINARY.fullmatch(password):
                    self._hide([in_context])
                self.add([password])

    def add(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if not _ORDINARY.fullmatch(secret):
                self._hide([secret, unquote(secret), quote(secret, safe="", errors="ignore")])

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return _UNSTORABLE.sub("\ufffd", text)

    def _hide(self, spellings: Iterable[str]) -> None:
        self._secrets = sorted({*self._secrets, *spellings}, key=len, reverse=True)
