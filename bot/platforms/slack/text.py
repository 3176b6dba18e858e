"""Slack's own notation for text, in which <…> is a link or a mention."""

import html
import re
from collections.abc import Mapping

_JOINER = "\N{WORD JOINER}"
_PING = re.compile(r"<(?=@|!(?:channel|everyone|group|here|subteam))", re.IGNORECASE)
_BARE_PING = re.compile(r"(?<![\w/])@(?=(?:channel|everyone|group|here)\b)", re.IGNORECASE)
_TOKEN = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")


def defuse(text: str) -> str:
    """Break every mention with an invisible character, which works where escaping does not: in code."""
    return _BARE_PING.sub(f"@{_JOINER}", _PING.sub(f"<{_JOINER}", text))


def escape(text: str) -> str:
    return html.escape(defuse(text), quote=False)


def mentioned(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"<@(\w+)>", text)))


def unescape(text: str, names: Mapping[str, str]) -> str:
    """The text as its writer saw it, with the address of a link spelled out."""

    def spell(token: re.Match[str]) -> str:
        target, label = token[1], token[2]
        sign, name = target[0], target[1:]
        if sign in "@#":
            return sign + (label or escape(names.get(name, name)))
        if sign == "!":
            return label or f"@{name}"
        if not label:
            return target
        typed_bare = target in (label, f"http://{label}", f"mailto:{label}", f"tel:{label}")
        return label if typed_bare else f"{label} ({target})"

    return _TOKEN.sub(spell, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
