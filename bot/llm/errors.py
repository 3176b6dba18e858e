"""What a provider's error means, and how much of it may be logged."""

import re
from collections.abc import Sequence
from typing import Self

from bot.core.history import AssistantMessage
from bot.llm.base import Failure, ModelError, ModelRequest, Suspect
from bot.llm.schemas import wire_name
from tools._host import ToolSpec

# These only save requests. A refusal in other words is dealt with by asking again with less.
_NO_QUOTA = re.compile(r"insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exceeded")
_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|exceeds the (available )?context"
    r"|input token count|reduce the length|prompt is too long"
)
_NO_TOOLS = re.compile(
    r"(not|n't|no endpoints found that) support (tools|tool use|tool calling|function calling)"
    r"|\b(tools|tool use|tool calling|function calling)\W{0,2} (is |are )?(not supported|not enabled|unsupported)"
    r"|(unsupported parameter|unrecognized request argument supplied): \W?tools\b"
    r"|--jinja|--enable-auto-tool-choice"
)
_MODEST_ANSWER = 4096
"""Tokens."""
_LONGEST_READ = 4000
_LONGEST_SHOWN = 500
_MOST_NAMED = 5
"""An error that names more tools is repeating the request."""


class ProviderError(Exception):
    """One request that failed. Its text may quote the conversation, so only `as_model_error` leaves this package."""

    def __init__(self, message: str, status: int = 0, seconds: float = 0, codes: str = "") -> None:
        """`status` is 0 where no answer came, and 200 for an error inside one. `seconds` is the wait it asks for."""
        message = message[:_LONGEST_READ]
        super().__init__(message)
        self.lowercase = f"{codes} {message}".lower()
        self.status = status
        self.seconds = seconds
        self.codes = codes

    @classmethod
    def from_body(cls, body: object, status: int = 200, seconds: float = 0) -> Self:
        """The error that a response or an event describes, in any provider's form."""
        if isinstance(body, list) and body:  # Gemini
            body = body[0]
        error = body
        if isinstance(body, dict) and body.get("error"):
            error = body["error"]
        if not isinstance(error, dict) or "message" not in error:
            return cls(str(error), status, seconds)
        if status == 200 and isinstance(code := error.get("code"), int) and 400 <= code < 600:  # OpenRouter
            status = code
        if delay := re.search(r"'retryDelay': '(\d+(?:\.\d+)?)s'", str(error.get("details"))):  # Gemini
            seconds = seconds or float(delay[1])
        codes = (f"{key}={error[key]}" for key in ("type", "code", "param") if error.get(key))
        plain = " ".join(code for code in codes if re.fullmatch(r"[\w=.\[\]-]{1,100}", code, re.ASCII))
        return cls(f"{error['message']} {error.get('metadata') or ''}".strip(), status, seconds, plain)

    @property
    def failure(self) -> Failure:
        if self.status == 402 or _NO_QUOTA.search(self.lowercase):
            return Failure.NO_QUOTA
        if self.status in (408, 409, 429):
            return Failure.UNAVAILABLE
        if self.status == 413 or _TOO_LONG.search(self.lowercase):
            return Failure.TOO_LONG
        if _NO_TOOLS.search(self.lowercase):
            return Failure.TOOLS_REFUSED
        if "tool_use_failed" in self.codes:  # Groq checks its model's calls itself.
            return Failure.UNUSABLE
        return Failure.REJECTED if 300 <= self.status < 500 else Failure.UNAVAILABLE

    @property
    def affordable_tokens(self) -> int | None:
        """How long an answer the balance covers, if that is why the request was refused.

        OpenRouter wants credit for the longest answer that the request allows, however short the real one is.
        """
        if self.status != 402 or "fewer max_tokens" not in self.lowercase:
            return None
        stated = re.search(r"can only afford (\d+)", self.lowercase)
        return int(stated[1]) if stated else _MODEST_ANSWER

    @property
    def suspects(self) -> Suspect:
        if self.failure is Failure.REJECTED:
            about_settings = self.status in (401, 404, 405) or self.status < 400 or "model_not_found" in self.codes
            return Suspect.NOTHING if about_settings else Suspect.ANYTHING
        if self.failure is not Failure.UNAVAILABLE or self.seconds:
            return Suspect.NOTHING
        if self.status == 429:  # One request can be over a limit of tokens a minute, which no wait cures.
            return Suspect.SIZE
        return Suspect.SIZE | Suspect.FAILED_TURNS if self.status in (200, 500) else Suspect.NOTHING

    def as_model_error(self, api_key: str, request: ModelRequest) -> ModelError:
        """The same error in a form that may be logged: without the key, and without words of the conversation."""
        message = str(self).replace(api_key, "[key]") if api_key else str(self)
        shown = " ".join(message[:_LONGEST_SHOWN].split())
        heading = f"HTTP {self.status} {self.codes}".strip() if self.status else ""
        if self.failure is Failure.UNUSABLE:  # It quotes what the model wrote.
            return ModelError(self.failure, heading, correction=shown)
        about_content = Suspect.FAILED_TURNS in self.suspects
        named = _named_tools(f"{self.codes} {message}", request.tools if about_content else ())
        detail = f"{heading} {_without_quotations(shown, request)}".strip()
        return ModelError(self.failure, detail, suspects=self.suspects, tools=named)


def _named_tools(text: str, tools: Sequence[ToolSpec]) -> frozenset[str]:
    """The tools that an error is about: by their place in the list, as in `tools[3]` and `tools.3`, or else by name."""
    places = re.findall(r"(?:tools|functions|function_?declarations)\W{1,3}(\d{1,3})\b(?!\W+function_?d)", text, re.I)
    words = set(re.findall(r"[\w-]+", text, re.ASCII))
    named = {tools[int(place)].name for place in places if int(place) < len(tools)}
    named = named or {tool.name for tool in tools if wire_name(tool.name) in words}
    return frozenset(named if len(named) <= _MOST_NAMED else ())


def _without_quotations(text: str, request: ModelRequest) -> str:
    """The text less every word that stands in the conversation. A quotation may be cut, escaped or rearranged."""
    said = [message.text for message in request.messages]
    for message in request.messages:
        if isinstance(message, AssistantMessage):
            said += [str(message.extra), *(f"{call.arguments} {call.result}" for call in message.calls)]
    private = "\n".join(said).lower()

    def hide(found: re.Match[str]) -> str:
        word = found[0].lower()
        too_short_to_tell = len(word) < 3 and word.isascii() and word.isalpha()
        encoded = word[0] in "\\%" or len(word) > 64
        return "…" if encoded or (word in private and not too_short_to_tell) else found[0]

    hidden = re.sub(r"\\+(?:u\w{4}|x\w\w|\w)|%[0-9A-F]{2}|\w+|[^\w\0-\x7f]", hide, text)
    return re.sub(r"…(?:\W*…)+", "…", hidden)
