"""Finding the secrets in a server's entry, so that they can be kept out of logs and results."""

import os
import re
from urllib.parse import unquote

from tools._mcp.config import Entry

SECRET_NAME = re.compile(
    r"key|token|secret|pass|pwd|auth(?!or(?!i[sz]))|credential|cookie|session|(?:\b|_)pat\b", re.IGNORECASE
)
# Some hosted servers put the key in the URL's path, where it has no name.
KEY_IN_PATH = re.compile(r"(?<=/)(?=[\w=-]*\d)[\w=-]{20,}(?=[/?]|$)")
# Shorter values, such as the "false" of AUTH_ENABLED, would blank out ordinary words.
SHORTEST = 8


def secrets_in(entry: Entry) -> set[str]:
    texts = [entry.url, *entry.args, *entry.env.values(), *entry.headers.values()]
    named = [*entry.env.items(), *entry.headers.items()]
    named += [(name, value) for name, value in os.environ.items() if any(value in text for text in texts)]
    named += [(flag, value) for flag, value in zip(entry.args, entry.args[1:], strict=False) if _is_flag(flag, value)]
    for text in texts:
        named += re.findall(r"([\w-]+)=([^&\s]+)", text)
        named += re.findall(r"(?:^|; *)([\w-]+)=([^;]+)", text)  # A connection string.
        named += re.findall(r'"([\w-]+)" *: *"([^"]+)"', text)  # JSON.
        named += re.findall(r"^([\w-]+):(?!//) *(.+)", text)
        named += [("password", password) for password in re.findall(r"://[^:/\s]*:([^/\s]+)@", text)]
        if text.startswith(("http://", "https://")):
            named += [("key", key) for key in KEY_IN_PATH.findall(text)]
    values = {value for name, value in named if SECRET_NAME.search(name) and name not in ("PWD", "OLDPWD")}
    values |= {re.sub(r"(?i)^(bearer|basic|token) +", "", value) for value in values}
    return {form for value in values for form in (value, unquote(value)) if len(form) >= SHORTEST}


def _is_flag(word: str, following: str) -> bool:
    return word.startswith("-") and "=" not in word and not following.startswith("-")
