"""Keeping secrets, and characters that no database takes, out of text that is stored, shown or logged."""

import re
from collections.abc import Callable, Iterable, Mapping

from bot.core.secrets import secrets_of, spellings_of
from tools._host import tidy

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TOTP_SECRET = re.compile(r"(://(?i:(?<=otpauth://)\S{0,300}?secret=))\w+")
"""It starts with fixed characters, so that a long text is searched quickly."""


class Redactor:
    """Call it with a text to get that text without secrets. It finds the secrets in the environment."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.changing: Callable[[], Iterable[str]] = tuple
        """Gives the secrets that are renewed while the bot runs, and would pile up if each were added."""
        self._secrets: list[str] = []
        self._hide(secrets_of({name: tidy(value) for name, value in environment.items()}))

    def add(self, secrets: Iterable[str]) -> None:
        """Hide these secrets too, in each spelling that a URL or JSON gives them."""
        self._hide(spellings_of(secrets))

    def __call__(self, text: str) -> str:
        for secret in (*self.changing(), *self._secrets):
            text = text.replace(secret, "[secret]")
        text = _TOTP_SECRET.sub(r"\1[secret]", text)
        return _UNSTORABLE.sub("\ufffd", text)

    def _hide(self, spellings: Iterable[str]) -> None:
        self._secrets = sorted({*self._secrets, *spellings}, key=len, reverse=True)
