"""What a server's error means. Providers share few codes, so most are told apart by their wording."""

import re
from typing import Self

from bot.llm.base import Failure, ModelError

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


class Refusal(Exception):
    """One request that failed. The status is 0 where HTTP gave none, as for a stream that broke."""

    def __init__(self, words: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(words)
        self.words = words.lower()
        self.status = status
        self.retry_after = retry_after

    @classmethod
    def from_body(cls, body: object, status: int = 0, retry_after: float = 0) -> Self:
        if isinstance(body, list) and body:  # Gemini
            body = body[0]
        error = body.get("error") or body if isinstance(body, dict) else body
        if not isinstance(error, dict) or "message" not in error:
            return cls(str(error), status, retry_after)
        if not status and isinstance(error.get("code"), int):  # OpenRouter, inside a stream
            status = error["code"]
        labels = [f"{key}={error[key]}" for key in ("type", "code", "param", "metadata") if error.get(key)]
        return cls(" ".join([*labels, str(error["message"])]), status, retry_after)

    @property
    def failure(self) -> Failure:
        if self.status == 402 or _NO_QUOTA.search(self.words):
            return Failure.NO_QUOTA
        if self.status in (408, 409, 429):
            return Failure.UNAVAILABLE
        if self.status == 413 or _TOO_LONG.search(self.words):
            return Failure.TOO_LONG
        if _NO_TOOLS.search(self.words):
            return Failure.TOOLS_REFUSED
        if "tool_use_failed" in self.words:  # Groq could not parse the call that its model wrote.
            return Failure.UNUSABLE
        return Failure.REJECTED if 200 <= self.status < 500 else Failure.UNAVAILABLE

    @property
    def passing(self) -> bool:
        return self.failure in (Failure.UNAVAILABLE, Failure.UNUSABLE)

    def as_error(self, api_key: str) -> ModelError:
        words = str(self).replace(api_key, "[key]") if api_key else str(self)
        status = f"HTTP {self.status} " if self.status else ""
        return ModelError(self.failure, status + " ".join(words[:500].split()))
