"""Finding the secrets in an environment. It keeps to the standard library, as the hook must start fast."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import filterfalse
from urllib.parse import quote, unquote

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
ISSUED = re.compile(r"(sk-|[sr]k_(live|test)_|whsec_|xox[a-z]-|xapp-|gh[opsu]_|github_pat_|glpat-|hf_|AIza)[\w-]{16,}")
_WORD = re.compile(r"([A-Z]?[a-z]{1,19}|[A-Z]{1,19}|([A-Z]?[a-z]{3,19}){2,3})?\d{0,10}")
_URL_PASSWORD = re.compile(r"://[^:/@\s]*(:(\S+)@)|[?&](password=([^&\s]+))")
_DUMMY = re.compile(r".{0,7}|[a-z]{8,11}", re.DOTALL)
"""Hiding a dummy key such as `ollama`, or the password `postgres`, wherever it stands would garble other text."""


def secrets_of(environment: Mapping[str, str]) -> set[str]:
    """The secrets among these variables, in all their spellings."""
    secrets: list[str] = []
    in_context: set[str] = set()
    for name, value in environment.items():
        secrets += _secrets_in(name.upper(), value)
        for inner, text in re.findall(r"(?:^|[?&; ])(\w+)=([^&;\s]+)", value):  # A query, or a connection string.
            secrets += _secrets_in(inner.upper(), text)
        if re.search("WEBHOOK|DSN", name.upper()):  # Their keys stand in the URL with no name.
            secrets += filterfalse(is_words, re.findall(r"(?<=/)[\w-]{20,}(?=[/?@]|$)", value))
        if found := _URL_PASSWORD.search(value):
            password = found[2] or found[4]
            if _DUMMY.fullmatch(password):
                in_context.add(found[1] or found[3])
            secrets.append(password)
    return spellings_of(secrets) | in_context


def spellings_of(secrets: Iterable[str]) -> set[str]:
    """These secrets, in each spelling that a URL or JSON gives them. Dummies are left out."""
    return {
        spelling
        for secret in filterfalse(_DUMMY.fullmatch, secrets)
        for spelling in (secret, unquote(secret), quote(secret, safe="", errors="ignore"), json.dumps(secret)[1:-1])
    }


def _secrets_in(name: str, value: str) -> list[str]:
    """The value, each item if it is a list, and what follows the name in `name:SECRET` or `Bearer SECRET`."""
    items = [item.strip("\"'[]“”") for item in re.split(r"[\s,，;；]+", re.sub(r"\s*[:：]\s*", ":", value))]
    items = [re.sub(r"^[\w.-]+:(?![/\\])", "", item) for item in items]
    if name.endswith(("KEYS", "TOKENS", "SECRETS", "PASSWORDS")) or len(items) == 1:
        secrets = [item for item in items if _is_secret(name, item)]
        return [value, *secrets] if secrets else []
    # The words of a passphrase stay readable.
    return [text for text in (value, *filterfalse(is_words, items)) if _is_secret(name, text)]


def _is_secret(name: str, value: str) -> bool:
    """The name decides where it is clear, and otherwise the shape: keys are long, or are not made of words."""
    if ISSUED.fullmatch(value) and not is_words(value):
        return True
    if is_words(value) and (_LABEL.search(name) or re.match(r"[~.]*/|[A-Z]:\\|https?://", value)):
        return False
    return bool(_CREDENTIAL.search(name) or (_PERHAPS.search(name) and (len(value) >= 16 or not is_words(value))))


def is_words(value: str) -> bool:
    """Whether a value is made of plain words. As in `PLATFORM-12`, `created_at` and `/etc/ssh/id_ed25519`."""
    return all(len(part) < 24 and _WORD.fullmatch(part) for part in re.split(r"[\s_.,:/\\~-]+", value))
