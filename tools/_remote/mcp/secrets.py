"""Finding the secrets in a server's entry, so that they can be redacted."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from tools._remote.mcp.config import Entry

SECRET_NAME = re.compile(
    r"token|secret|pass(?:word|wd|phrase)|credential|cookie|authori[sz]ation|api.?key|(?:\b|_)(?:pass|pwd|pat)\b",
    re.IGNORECASE,
)
# These name a project or a mode as often as a secret, so the value decides.
VAGUE_NAME = re.compile(r"key|auth(?!or)|session|pass|pwd", re.IGNORECASE)
WORDS = re.compile(r"(?=.{,19}$)(?:(?:[A-Z]{2,}+|[A-Z]?[a-z]{2,}+)[-_., ]*+)+")
ABOUT_A_SECRET = re.compile(
    r"(?:file|path|dir|ur[il]|endpoint|name|header|type|mode|method|scopes?|(?:project|space|issue).?keys?)$",
    re.IGNORECASE,
)
# Some hosted servers put the key in the URL's path, where it has no name.
KEY_IN_PATH = re.compile(r"(?<=/)(?=[\w=-]*\d)[\w=-]{20,}(?=[/?]|$)")
SHORTEST_SECRET = 8  # A shorter value, such as the "false" of AUTH_ENABLED, would blank out ordinary words.


def secrets_in(entry: Entry) -> set[str]:
    """The values that are named like a secret, wherever the entry has them."""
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
    values = {value for name, value in named if _is_secret(name, value)}
    values |= {re.sub(r"(?i)^(bearer|basic|token) +", "", value) for value in values}
    return {form for value in values for form in (value, unquote(value)) if len(form) >= SHORTEST_SECRET}


def _is_secret(name: str, value: str) -> bool:
    is_file = value.startswith(("/", "~/", "./")) and (os.path.exists(value) or bool(Path(value).suffix))  # noqa: PTH110
    if is_file or (ABOUT_A_SECRET.search(name) and not re.search(r"(?=[A-Za-z]*\d)[A-Za-z\d]{20}", value)):
        return False
    return bool(SECRET_NAME.search(name) or (VAGUE_NAME.search(name) and not WORDS.fullmatch(value)))


def _is_flag(word: str, following: str) -> bool:
    return word.startswith("-") and "=" not in word and not following.startswith("-")
