"""Masking the credentials in a call wherever it is shown or recorded. The call itself runs as it was asked.

`redaction` hides the bot's own secrets, which it knows. These are anyone's, and are found by their shape or name.
A mask covers one opaque value and never a command, a path or an address, so that it cannot hide what a call does.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from bot.core.call import Call
from bot.core.secrets import ISSUED, is_words
from bot.core.verdicts import Verdict

_MASK_START = "[secret"
_SHORTEST_WITH_ENDING = 20
"""A mask shows the last four characters of a credential this long, so that two can be told apart."""
_SHORTEST_KEY = 8
_SHORTEST_ECHO = 4

_PASSWORD_NAME = re.compile(r"(pass(word|wd|phrase|code)|(^|[_.-])pass|[_.-]pwd|密码)$", re.IGNORECASE)
_KEY_NAME = re.compile(
    r"(token|secret|credential|authorization|cookie|(^|[_.-])(auth|sig|signature)"
    r"|(api|access|account|secret|private|signing|encryption|subscription)[_.-]?key)s?$",
    re.IGNORECASE,
)
_VALUE = re.compile(r"""[^\s"'`;&|<>(){}\[\]\\,，。]{1,4000}""")
"""Ends at whatever a shell, a URL or JSON would read as the start of something else."""
_PHRASE = re.compile(r"[\w!@#%^+=?.-]++(?:,? [\w!@#%^+=?.-]++){1,23}(?=[\"'])")
_QUOTED = re.compile(r"""\\.|"(?:\\.|[^"\\])*+"|'[^']*+'""", re.DOTALL)
_SPLITS_AGAIN = re.compile(r"\b(ssh|eval|xargs|watch|parallel)\b")
"""These take quoted words apart, so that a second word could be a command."""
_NAME = re.compile(
    r"""(?<![\w.-])(?:(?P<flag>--[\w-]{1,60}) +|(?P<name>[\w.-]{1,60})["']? ?(?P<sign>[=:：]) ?)(?P<quote>["']?)"""
)
_SHAPES = [
    re.compile(shape)
    for shape in (
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s+((?:[A-Za-z0-9+/=]{40,}\s+)+(?:[A-Za-z0-9+/]+=+)?)",
        r"""://[^\s:/@?#\\]{0,200}:((?:[^\s/?#\\"'`;&|<>(){}\[\]]){1,500})@""",
        r"(?<![\w-])(eyJ[\w-]{8,4000}\.eyJ[\w-]{8,8000}\.[\w-]{20,2000})",
        r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b",
        r"(?<!\d)\d{8,12}:(AA[\w-]{33})(?![\w-])",
        r"hooks\.slack\.com/services/\w+/\w+/(\w{20,})",
    )
]
_AFTER_SCHEME = re.compile(r"\b(?:bearer|basic|token) +([\w.~+/=-]{8,4000}+)(?!\[)", re.IGNORECASE | re.ASCII)
_USER_FLAGS = ("-u", "--user")
_AFTER_USER = re.compile(rf"""(?<!\S)(?:-u|--user)[ =]["']?[\w.@-]{{1,100}}:(?!\d+\b)({_VALUE.pattern})""")
_ISSUED = re.compile(rf"(?<![A-Za-z0-9])(?>{ISSUED.pattern})(?!\.[a-z]{{2}})", re.ASCII)
_ADDRESS = re.compile(
    r"[~.]*/[a-z.]*(/|$)|\.\.?/|\w+://|([\w.+-]+@)?[\w.-]+\.[a-z]{2,12}([/:]|$)|\d+(\.\d+){3}|0x[0-9a-fA-F]{40}$"
)
_COMMAND = re.compile(r"\$[({]|^\$[A-Z_]+$|`|/\*|\n|\s[;&|<>/-]|[;&|]\s|^--?[a-z-]+$")


def masked(value: Any) -> Any:
    """A text, or any JSON value, with each credential in it masked."""
    return _Finder().value(value)


def masked_call(call: Call) -> Call:
    """A copy of a call to show or record, never to store or run.

    What is a credential in its arguments is also masked where its message, preview or result repeats it.
    """
    arguments, echoes = _split(call)
    exposure = call.exposure and replace(
        call.exposure,
        sources={_without(value, echoes): source for value, source in call.exposure.sources.items()},
        private=tuple(part for part in call.exposure.private if not any(part in echo for echo in echoes)),
    )
    return replace(
        call,
        arguments=arguments,
        origin=replace(call.origin, message=_without(call.origin.message, echoes)),
        # The words of a preview are the approver's evidence.
        preview=call.preview and _without(call.preview, [each for each in echoes if not is_words(each)]),
        result=_without(call.result, echoes),
        exposure=exposure,
        edits=tuple(replace(edit, before=masked(edit.before), after=masked(edit.after)) for edit in call.edits),
        verdict=_masked_verdict(call.verdict, echoes),
        latest=_masked_verdict(call.latest, echoes),
    )


def has_mask(text: str) -> bool:
    return _MASK_START in text


def masked_echoes(text: str, calls: Iterable[Call]) -> str:
    """A text with its own credentials masked, and those of these calls."""
    return _without(text, [echo for call in calls for echo in _split(call)[1]])


def _split(call: Call) -> tuple[str, list[str]]:
    """A call's arguments as they are shown, and the credentials to look for in other texts."""
    finder = _Finder()
    given = json.loads(call.arguments)
    shown = finder.value(given)
    for edit in call.edits:  # The message may still hold a credential that an edit has replaced.
        finder.value(edit.before)
    arguments = call.arguments if shown == given else json.dumps(shown, ensure_ascii=False)
    # A value that also stands in the open is no secret, and to call it a password must not hide it.
    return arguments, [each for each in finder.found if len(each) >= _SHORTEST_ECHO and each not in arguments]


class _Finder:
    """Masks values, and remembers the credentials that it found."""

    def __init__(self) -> None:
        self.found: set[str] = set()

    def value(self, value: Any, name: str = "") -> Any:
        """`name` is what the value is given as: its key, or the flag before it in a command."""
        match value:
            case dict():
                return {key: self.value(inner, key) for key, inner in value.items()}
            case list():
                flags = map(_flag, [None, *value])
                return [self.value(item, flag or name) for flag, item in zip(flags, value, strict=False)]
            case str() if name in _USER_FLAGS:
                return self._text(f"{name} {value}").removeprefix(f"{name} ")
            case int() if _PASSWORD_NAME.search(name) and not isinstance(value, bool):
                return self._mask(str(value))
            case str() if _is_credential(name, value):
                return self._mask(value)
            case str():
                return self._text(value)
            case _:
                return value

    def _text(self, text: str) -> str:
        for shape in _SHAPES:
            text = shape.sub(self._mask_group, text)
        text = _ISSUED.sub(self._mask_issued, text)
        text = _AFTER_SCHEME.sub(lambda found: self._mask_group(found) if _is_key(found[1]) else found[0], text)
        text = _AFTER_USER.sub(lambda found: self._mask_group(found) if _is_opaque(found[1]) else found[0], text)
        return self._mask_named(text)

    def _mask_named(self, text: str) -> str:
        """As in `password=…`, `"api_key": "…"` and `--token …`."""
        pieces = []
        done = looked_at = 0
        quotations = cache(lambda: set() if _SPLITS_AGAIN.search(text) else set(_quotations(text)))
        for label in _NAME.finditer(text):
            name = label["flag"] or label["name"]
            value = _VALUE.match(text, label.end()) if label.start() >= looked_at and _is_telling(name) else None
            if not value:
                continue
            phrase = _PHRASE.match(text, label.end()) if label["quote"] else None
            if phrase and phrase.span() in quotations() and _is_passphrase(name, phrase[0]):
                value = phrase
            looked_at = value.end()
            if not _is_credential(name, value[0]):
                continue
            is_prose = label["sign"] in (":", "：") and not label["quote"] and value[0].rstrip(".!?").isalpha()
            goes_on = text.startswith((_MASK_START, "(", "{"), value.end())  # As `$(` and `${` do.
            if not is_prose and not goes_on:
                pieces += [text[done : value.start()], self._mask(value[0])]
                done = value.end()
        return "".join(pieces) + text[done:]

    def _mask_issued(self, found: re.Match[str]) -> str:
        """The issuer's prefix stays, so that an approver sees what kind of key it is."""
        prefix, text = found[1], found.string
        is_mailbox = text.startswith("@", found.end()) and not text.endswith(("/", ":"), 0, found.start())
        is_name = is_words(found[0]) and prefix in ("sk-", "hf_")
        if is_mailbox or is_name:
            return found[0]
        return prefix + self._mask(found[0].removeprefix(prefix))

    def _mask_group(self, found: re.Match[str]) -> str:
        text = found.string
        return text[found.start() : found.start(1)] + self._mask(found[1]) + text[found.end(1) : found.end()]

    def _mask(self, credential: str) -> str:
        self.found.add(credential)
        return _mask_of(credential)


def _mask_of(credential: str) -> str:
    is_long_key = len(credential) >= _SHORTEST_WITH_ENDING and " " not in credential
    ending = f" …{credential.strip()[-4:]}" if is_long_key else ""
    return f"{_MASK_START}{ending}]"


def _flag(item: object) -> str:
    return item if isinstance(item, str) and item.startswith(("--", *_USER_FLAGS)) and "=" not in item else ""


def _is_telling(name: str) -> bool:
    return bool(_PASSWORD_NAME.search(name) or _KEY_NAME.search(name))


def _is_credential(name: str, value: str) -> bool:
    """A password may be a word. A `token` or a `secret` that is made of words names one, as `prod-db` does."""
    if _PASSWORD_NAME.search(name):
        return _is_opaque(value) and value.lower() != name.lower()  # In SQL, that would be true of every row.
    return bool(_KEY_NAME.search(name)) and _is_key(value) and not _ISSUED.fullmatch(value)


def _is_passphrase(name: str, words: str) -> bool:
    return bool(_PASSWORD_NAME.search(name)) and all(map(_is_opaque, [words, *words.split()]))


def _quotations(text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[tuple[int, int]]:
    """Where each text in quotes starts and ends, as a shell reads them. What lies between two of them is none."""
    for found in _QUOTED.finditer(text, start, end):
        if len(found[0]) > 2:
            inside = found.start() + 1, found.end() - 1
            yield inside
            yield from _quotations(text, *inside)


def _is_key(value: str) -> bool:
    is_one_value = len(value) >= _SHORTEST_KEY and not any(map(str.isspace, value))
    return is_one_value and not is_words(value) and _is_opaque(value)


def _is_opaque(value: str) -> bool:
    """Whether a value says nothing of what a call does, and is not masked already."""
    return bool(value) and not (has_mask(value) or _ADDRESS.match(value) or _COMMAND.search(value))


def _without(text: str, credentials: list[str]) -> str:
    if credentials:
        longest_first = sorted(credentials, key=len, reverse=True)
        text = re.sub("|".join(map(re.escape, longest_first)), lambda found: _mask_of(found[0]), text)
    shown: str = masked(text)
    return shown


def _masked_verdict(verdict: Verdict, echoes: list[str]) -> Verdict:
    destinations = tuple((name, _without(value, echoes)) for name, value in verdict.unwritten_destinations)
    return replace(verdict, unwritten_destinations=destinations, refusal=masked(verdict.refusal))
