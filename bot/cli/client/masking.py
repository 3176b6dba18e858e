"""Keeping the caller's secrets out of what it sends and prints. The bot cannot, as it does not know them."""

import os
import re
from typing import Any

from bot.cli.client.request import NotPermitted
from bot.core.secrets import secrets_of, spellings_of

_QUOTING = re.compile(r"""['"\\]""")
_INERT = re.compile(r"[\w@%+=:,./-]*")


class Mask:
    """Call it with a JSON value to get that value without the secrets of this process's environment."""

    def __init__(self, key: str) -> None:
        self._secrets = sorted(secrets_of(os.environ) | spellings_of([key]), key=len, reverse=True)

    def __call__(self, value: Any) -> Any:
        match value:
            case str():
                return self._text(value)
            case list():
                return [self(item) for item in value]
            case dict():
                masked = {self._text(name): self(item) for name, item in value.items()}
                if len(masked) < len(value):
                    raise NotPermitted("two names in it differ only in a secret, so no card could show both")
                return masked
            case _:
                return "[secret]" if str(value) in self._secrets else value

    def _text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, _stand_in(secret))
            # A shell command may have quotes and backslashes anywhere within it.
            letters = _QUOTING.sub("", secret)
            if letters and letters in _QUOTING.sub("", text):
                quoted = f"{_QUOTING.pattern}*".join(map(re.escape, letters))
                text = re.sub(quoted, lambda found: _stand_in(found[0]), text)
        return text


def _stand_in(hidden: str) -> str:
    """What is shown for a secret. An approver must know if it could hold more words, or another command."""
    return "[secret]" if _INERT.fullmatch(hidden) else "[secret, with spaces or shell syntax]"
