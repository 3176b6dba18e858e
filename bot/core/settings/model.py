"""Which models to use, and where they are."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tools._host import CommaList, Settings, Url

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_MODEL = "gpt-5.4-mini"
MOST_MODELS = 8
"""In BOT_MODELS. Each but the one in use is a button, and Telegram puts no more in a row."""


def _key(value: str) -> str:
    if not (value.isascii() and value.isprintable()) or " " in value:
        raise ValueError("paste the key alone: this one has a space or a character that no key has")
    return value


def _root(url: str) -> str:
    if "?" in url or "#" in url:
        raise ValueError("write the URL without the part that starts with ? or #")
    return url.removesuffix("/chat/completions").removesuffix("/responses")


Key = Annotated[str, AfterValidator(_key), Field(repr=False)]
BaseUrl = Annotated[Url, AfterValidator(_root)]


def is_openai(base_url: str) -> bool:
    return f".{urlsplit(base_url).hostname}".endswith(".api.openai.com")


@dataclass(frozen=True)
class Provider:
    """A model, the server that has it, and the key for that server."""

    base_url: str
    api_key: str = field(repr=False)
    model: str


class ModelSettings(Settings):
    openai_api_key: Key = ""
    openai_base_url: BaseUrl | None = None
    bot_model: str | None = None
    bot_models: Annotated[CommaList[str], Field(max_length=MOST_MODELS)] = ()
    bot_local_model: str | None = None
    bot_answer_model: str | None = None
    bot_answer_base_url: BaseUrl | None = None
    bot_answer_api_key: Key = ""
    bot_fallback_model: str | None = None
    bot_fallback_base_url: BaseUrl | None = None
    bot_fallback_api_key: Key = ""
    bot_transcribe_model: str | None = None
    bot_tool_mode: Annotated[Literal["auto", "native", "prompt"], BeforeValidator(str.lower)] = "auto"
    bot_temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    bot_context_tokens: Annotated[int, Field(ge=2000)] = 32_000
    bot_model_timeout: Annotated[float, Field(gt=0)] | None = None
    bot_max_tools: Annotated[int, Field(ge=2, le=128)] | None = None

    @property
    def main(self) -> Provider | None:
        """The provider of the main model, or None for the embedded model."""
        if not (self.openai_api_key or self.openai_base_url):
            return None
        return Provider(self.openai_base_url or OPENAI_URL, self.openai_api_key, self.choices[0])

    @property
    def choices(self) -> list[str]:
        """The main provider's models that a chat may use, with the default first."""
        return list(dict.fromkeys(filter(None, (self.bot_model, *self.bot_models)))) or [OPENAI_MODEL]

    @property
    def answer(self) -> Provider | None:
        return self._second("BOT_ANSWER", self.bot_answer_model, self.bot_answer_base_url, self.bot_answer_api_key)

    @property
    def fallback(self) -> Provider | None:
        url, key = self.bot_fallback_base_url, self.bot_fallback_api_key
        return self._second("BOT_FALLBACK", self.bot_fallback_model, url, key)

    def _second(self, prefix: str, model: str | None, url: str | None, key: str) -> Provider | None:
        """The provider of a second model, if one is set. A key goes only to the URL that it was set with."""
        if not model:
            if url or key:
                raise ValueError(f"{prefix}_MODEL: name the model that {prefix}_BASE_URL and _API_KEY are for")
            return None
        main = self.main
        if main and not key and url in (None, main.base_url):
            return Provider(main.base_url, main.api_key, model)
        if not url:
            raise ValueError(f"{prefix}_BASE_URL: set it to the server that has {prefix}_MODEL, such as {OPENAI_URL}")
        return Provider(url, key, model)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.openai_base_url and not (self.bot_model or self.bot_models) and not is_openai(self.openai_base_url):
            raise ValueError("BOT_MODEL: name one of the models that OPENAI_BASE_URL serves")
        if self.bot_models and not self.main:
            raise ValueError("BOT_MODELS: these are a provider's models, so set OPENAI_API_KEY or OPENAI_BASE_URL too")
        if self.bot_transcribe_model and not self.main:
            raise ValueError("BOT_TRANSCRIBE_MODEL: the embedded model cannot transcribe, so set OPENAI_API_KEY too")
        _ = self.answer, self.fallback  # Each raises if its settings do not fit together.
        return self
