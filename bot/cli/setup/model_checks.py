"""Whether each model answers, and whether it calls tools."""

import re

from bot.cli.setup.findings import PATIENCE
from bot.core.history import UserMessage
from bot.core.settings.model import ModelSettings, Provider
from bot.llm.base import Failure, Meter, ModelError, Request
from bot.llm.pairs import show_nothing
from bot.platforms.base import Finding
from tools._host import SettingError, ToolSpec, require

_CALCULATOR = ToolSpec(
    "calculator",
    "Evaluate an arithmetic expression exactly.",
    {"type": "object", "properties": {"expression": {"type": "string"}}, "required": ["expression"]},
)
_PROBE = Request("Use a tool where one helps.", (UserMessage("Use the calculator: 1234 * 5678"),), (_CALCULATOR,))
_MAIN = ("BOT_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY")


async def check_main(settings: ModelSettings) -> list[Finding]:
    if settings.main:
        return [await _probe(_only(settings.main, settings), *_MAIN)]
    return [await _embedded(settings)]


async def check_others(settings: ModelSettings) -> list[Finding]:
    """Each by itself: in use, the fallback would hide that another is down."""
    findings = []
    for prefix, provider in (("BOT_ANSWER", settings.answer), ("BOT_FALLBACK", settings.fallback)):
        if provider:
            shares_main = settings.main and provider.base_url == settings.main.base_url
            url = "OPENAI_BASE_URL" if shares_main else f"{prefix}_BASE_URL"
            key = "OPENAI_API_KEY" if shares_main and provider.api_key == settings.openai_api_key else ""
            writes_only = prefix == "BOT_ANSWER"
            found = await _probe(
                _only(provider, settings), f"{prefix}_MODEL", url, key or f"{prefix}_API_KEY", tools=not writes_only
            )
            # The bot works without its fallback.
            findings.append(found if writes_only or found.level == "ok" else Finding("warning", found.text))
    return findings


def _only(provider: Provider, settings: ModelSettings) -> ModelSettings:
    return ModelSettings(
        openai_base_url=provider.base_url,
        openai_api_key=provider.api_key,
        bot_model=provider.model,
        bot_tool_mode=settings.bot_tool_mode,
        bot_temperature=settings.bot_temperature,
        bot_model_timeout=settings.bot_model_timeout or PATIENCE,
    )


async def _embedded(settings: ModelSettings) -> Finding:
    try:
        require("local", "xllamacpp", "gguf", "huggingface_hub", setting="The embedded model (no OPENAI_API_KEY)")
        from bot.llm.embedded.download import on_disk

        if not (file := on_disk(settings.bot_local_model)):
            return Finding(
                "warning",
                "The embedded model was not checked, as it is not downloaded yet. "
                "`countersign chat` states its size and downloads it; OPENAI_API_KEY selects a hosted one",
            )
        print("Asking the embedded model, which can take a minute…", flush=True)
        alone = ModelSettings(bot_local_model=str(file), bot_tool_mode=settings.bot_tool_mode)
        return await _probe(alone, "BOT_LOCAL_MODEL", "BOT_LOCAL_MODEL", "BOT_LOCAL_MODEL")
    except SettingError as error:
        return Finding("failure", str(error))


async def _probe(settings: ModelSettings, name: str, url: str, key: str, tools: bool = True) -> Finding:
    """`name`, `url` and `key` are the settings to point at."""
    from bot.llm.connect import open_model  # Importing openai would hold up the first question of `init`.

    label = settings.bot_model or "The embedded model"
    request = _PROBE if tools else Request("Be brief.", (UserMessage("Say hello."),))
    try:
        async with open_model(settings) as model:
            completion = await model.complete(request, Meter(), show_nothing)
    except ModelError as error:
        if error.failure is Failure.UNUSABLE:
            return Finding("warning", f"{name}: {label} gave no usable reply ({error}); choose a stronger model")
        return Finding("failure", f"{_fix(error, name, url, key)} ({error})")
    if not tools:
        return Finding("ok", f"{label} answers")
    if any(call.name == _CALCULATOR.name for call in completion.calls):
        return Finding("ok", f"{label} answers and calls tools")
    fix = "choose a stronger model" if settings.bot_tool_mode == "prompt" else "try BOT_TOOL_MODE=prompt"
    return Finding("warning", f"{name}: {label} answers, but called no tool when asked to; {fix}")


def _fix(error: ModelError, name: str, url: str, key: str) -> str:
    if error.failure is Failure.NO_QUOTA:
        return f"{key}: its account is out of credit; top it up"
    if error.failure is Failure.TOOLS_REFUSED:
        return f"BOT_TOOL_MODE: the server of {name} refuses tools; set it to auto"
    if error.failure is Failure.UNAVAILABLE:
        return f"{url}: the model's server gives no answer; check the URL and the network"
    if re.search(r"HTTP 40[13]\b|api.key", str(error), re.IGNORECASE):
        return f"{key}: the model's server rejects it; copy the key again, and check {url}"
    return f"{name}: the model's server refuses the request; check the model's name, and {url}"
