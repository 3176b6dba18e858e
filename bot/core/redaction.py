"""Keeping secrets, and characters that no database takes, out of text that is stored, shown or logged."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import filterfalse
from urllib.parse import quote, unquote

from tools._host import tidy

_CREDENTIAL = re.compile(
    r"(TOKEN|SECRETS?|PASS(WORD|WD|PHRASE)S?|CREDENTIALS?|(^|_)(PASS|AUTHORIZATION)|_PWD"
    r"|(API|ACCESS|SECRET|PRIVATE|SIGNING|ENCRYPTION)_?KEYS?)(_?\d+)?$"
)
"""A name that says that its value is a secret."""
_PERHAPS = re.compile(
    r"((^|_|API)KEY|TOKEN|SECRET|PASSWORD|PASSWD|_PAT|_AUTH|COOKIE)S?\d*(_|$)(?!FILE|PATH|DIR|UR[LI])"
)
_LABEL = re.compile(
    r"(PROJECT|SPACE|ISSUE|SORT|PARTITION|PRIMARY|CACHE|OBJECT|ROUTING)_KEYS?$|_(NAME|PREFIX|HEADER|TYPE)$"
)
"""A name that says that its value names something."""
_ISSUED = re.compile(r"(sk-|[sr]k_(live|test)_|whsec_|xox[a-z]-|xapp-|gh[opsu]_|github_pat_|glpat-|hf_|AIza)[\w-]{16,}")
_WORD = re.compile(r"([A-Z]?[a-z]{1,19}|[A-Z]{1,19}|([A-Z]?[a-z]{3,19}){2,3})?\d{0,10}")
_URL_PASSWORD = re.compile(r"://[^:/@\s]*(:(\S+)@)|[?&](password=([^&\s]+))")
_DUMMY = re.compile(r".{0,7}|[a-z]{8,11}", re.DOTALL)
"""Hiding a dummy key such as `ollama`, or the password `postgres`, wherever it stands would garble other text."""
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Redactor:
    """Call it with a text to get that text without secrets. It finds the secrets in the environment."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.changing: Callable[[], Iterable[str]] = tuple
        """Gives the secrets that are renewed while the bot runs, and would pile up if each were added."""
        self._secrets: list[str] = []
        for name, raw in environment.items():
            value = tidy(raw)
            self.add(_secrets_in(name.upper(), value))
            for inner, text in re.findall(r"(?:^|[?&; ])(\w+)=([^&;\s]+)", value):  # A query, or a connection string.
                self.add(_secrets_in(inner.upper(), text))
            if re.search("WEBHOOK|DSN", name.upper()):  # Their keys stand in the URL with no name.
                self.add(filterfalse(_is_words, re.findall(r"(?<=/)[\w-]{20,}(?=[/?@]|$)", value)))
            if found := _URL_PASSWORD.search(value):
                in_context = found[1] or found[3]
                password = found[2] or found[4]
                if _DUMMY.fullmatch(password):
                    self._hide([in_context])
                self.add([password])

    def add(self, secrets: Iterable[str]) -> None:
        """Hide these secrets too, in each spelling that a URL or JSON gives them."""
        for secret in secrets:
            if not _DUMMY.fullmatch(secret):
                self._hide([secret, unquote(secret), quote(secret, safe="", errors="ignore"), json.dumps(secret)[1:-1]])

    def __call__(self, text: str) -> str:
        for secret in (*self.changing(), *self._secrets):
            text = text.replace(secret, "[secret]")
        return _UNSTORABLE.sub("\ufffd", text)

    def _hide(self, spellings: Iterable[str]) -> None:
        self._secrets = sorted({*self._secrets, *spellings}, key=len, reverse=True)


def _secrets_in(name: str, value: str) -> list[str]:
    """The value, each item if it is a list, and what follows the name in `name:SECRET` or `Bearer SECRET`."""
    items = [item.strip("\"'[]“”") for item in re.split(r"[\s,，;；]+", re.sub(r"\s*[:：]\s*", ":", value))]
    items = [re.sub(r"^[\w.-]+:(?![/\\])", "", item) for item in items]
    if name.endswith(("KEYS", "TOKENS", "SECRETS", "PASSWORDS")) or len(items) == 1:
        secrets = [item for item in items if _is_secret(name, item)]
        return [value, *secrets] if secrets else []
    # The words of a passphrase stay readable.
    return [text for text in (value, *filterfalse(_is_words, items)) if _is_secret(name, text)]


def _is_secret(name: str, value: str) -> bool:
    """The name decides where it is clear, and otherwise the shape: keys are long, or are not made of words."""
    if _ISSUED.fullmatch(value) and not _is_words(value):
        return True
    if _is_words(value) and (_LABEL.search(name) or re.match(r"[~.]*/|[A-Z]:\\|https?://", value)):
        return False
    return bool(_CREDENTIAL.search(name) or (_PERHAPS.search(name) and (len(value) >= 16 or not _is_words(value))))


def _is_words(value: str) -> bool:
    """Whether a value is made of plain words. As in `PLATFORM-12`, `created_at` and `/etc/ssh/id_ed25519`."""
    return all(len(part) < 24 and _WORD.fullmatch(part) for part in re.split(r"[\s_.,:/\\~-]+", value))
