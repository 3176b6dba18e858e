"""Whether each model answers, and whether it takes the bot's tools and calls them."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import replace

from bot.cli.setup.findings import PATIENCE
from bot.core.history import UserMessage
from bot.core.settings.model import ModelSettings, Provider
from bot.core.visible import excerpt
from bot.llm.base import NO_VERSION, Completion, Failure, Meter, Model, ModelError, ModelRequest, Suspect, show_nothing
from bot.platforms.base import Finding
from tools._host import SettingError, ToolSpec, require

_CALCULATOR = ToolSpec(
    "calculator",
    "Evaluate an arithmetic expression exactly.",
    {"type": "object", "properties": {"expression": {"type": "string"}}, "required": ["expression"]},
)
_PROBE = ModelRequest("Use a tool where one helps.", (UserMessage("Use the calculator: 1234 * 5678"),), (_CALCULATOR,))
_MAIN = ("BOT_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY")


async def check_main(settings: ModelSettings, tools: Sequence[ToolSpec] = ()) -> list[Finding]:
    """Check the main model, hosted or embedded."""
    if settings.main:
        return await _probe(_only(settings.main, settings), *_MAIN, tools)
    return await _check_embedded(settings, tools)


async def check_others(settings: ModelSettings, tools: Sequence[ToolSpec]) -> list[Finding]:
    """Check the answer and fallback models, each by itself: in use, the fallback would hide that another is down."""
    findings = []
    for prefix, provider in (("BOT_ANSWER", settings.answer), ("BOT_FALLBACK", settings.fallback)):
        if provider:
            shares_main = settings.main and provider.base_url == settings.main.base_url
            url = "OPENAI_BASE_URL" if shares_main else f"{prefix}_BASE_URL"
            key = "OPENAI_API_KEY" if shares_main and provider.api_key == settings.openai_api_key else ""
            writes_only = prefix == "BOT_ANSWER"
            names = f"{prefix}_MODEL", url, key or f"{prefix}_API_KEY"
            found = await _probe(_only(provider, settings), *names, None if writes_only else tools)
            # The bot works without its fallback.
            findings += [each if writes_only or each.level == "ok" else Finding("warning", each.text) for each in found]
    return findings


def _only(provider: Provider, settings: ModelSettings) -> ModelSettings:
    """Settings in which this provider is the only one."""
    return ModelSettings(
        openai_base_url=provider.base_url,
        openai_api_key=provider.api_key,
        bot_model=provider.model,
        bot_tool_mode=settings.bot_tool_mode,
        bot_max_tools=settings.bot_max_tools,
        bot_temperature=settings.bot_temperature,
        bot_model_timeout=settings.bot_model_timeout or PATIENCE,
    )


async def _check_embedded(settings: ModelSettings, tools: Sequence[ToolSpec]) -> list[Finding]:
    try:
        require("local", "xllamacpp", "gguf", "huggingface_hub", setting="The embedded model (no OPENAI_API_KEY)")
        from bot.llm.embedded.download import on_disk

        if not (file := on_disk(settings.bot_local_model)):
            unchecked = (
                "The embedded model was not checked, as it is not downloaded yet. "
                "`countersign chat` states its size and downloads it; OPENAI_API_KEY selects a hosted one"
            )
            return [Finding("warning", unchecked)]
        print("Asking the embedded model, which can take a minute…", flush=True)
        embedded = ModelSettings(bot_local_model=str(file), bot_tool_mode=settings.bot_tool_mode)
        return await _probe(embedded, "BOT_LOCAL_MODEL", "BOT_LOCAL_MODEL", "BOT_LOCAL_MODEL", tools)
    except SettingError as error:
        return [Finding("failure", str(error))]


async def _probe(
    settings: ModelSettings, name: str, url: str, key: str, tools: Sequence[ToolSpec] | None
) -> list[Finding]:
    """Ask one model. `name`, `url` and `key` are the settings to blame. `tools` is None if it only writes."""
    from bot.llm.connect import open_model  # Importing openai would hold up the first question of `init`.

    label = settings.bot_model or "The embedded model"
    found: list[Finding] = []
    try:
        async with open_model(settings) as model:
            if tools is None:
                await model.complete(ModelRequest("Be brief.", (UserMessage("Say hello."),)), Meter(), show_nothing)
                return [Finding("ok", f"{label} answers")]
            others = [tool for tool in tools if tool.name != _CALCULATOR.name]
            step = model.most_tools - 1
            # The embedded model would need minutes for all of them.
            for start in range(0, len(others), step) if settings.main and others else [0]:
                completion, problems = await _offer(model, others[start : start + step])
                found += [Finding("warning", f"{name}: the server of {label} {problem}") for problem in problems]
    except ModelError as error:
        if error.failure is Failure.UNUSABLE:
            return [Finding("warning", f"{name}: {label} gave no usable reply ({error}); choose a stronger model")]
        choices = await _nearest_names(settings.main) if settings.main and error.failure is Failure.REJECTED else ""
        return [Finding("failure", f"{_advice_for(error, name, url, key)} ({error}){choices}")]
    if any(call.name == _CALCULATOR.name for call in completion.calls):
        return [*found, Finding("ok", f"{label} answers and calls tools")]
    fix = "choose a stronger model" if settings.bot_tool_mode == "prompt" else "try BOT_TOOL_MODE=prompt"
    return [*found, Finding("warning", f"{name}: {label} answers, but called no tool when asked to; {fix}")]


async def _offer(model: Model, tools: list[ToolSpec]) -> tuple[Completion, list[str]]:
    """The reply to the probe beside as many of these tools as the server takes, and what it has against the others."""
    problems: list[str] = []
    while True:
        try:
            request = replace(_PROBE, tools=(_CALCULATOR, *tools))
            return await model.complete(request, Meter(), show_nothing), problems
        except ModelError as error:
            if named := sorted(error.tools - {_CALCULATOR.name}):
                problems.append(f"refuses {', '.join(named)} ({error}); chats go without, so mend or remove it")
                tools = [tool for tool in tools if tool.name not in named]
            elif tools and (error.suspects is Suspect.ANYTHING or error.failure is Failure.TOO_LONG):
                problems.append(f"refuses the bot's tools ({error}); remove the newest, or lower BOT_MAX_TOOLS")
                tools = []
            else:
                raise


async def _nearest_names(provider: Provider) -> str:
    from bot.llm.client import Client

    client = Client(provider.base_url, provider.api_key, PATIENCE)
    try:
        names = await client.model_names()
    finally:
        await client.close()
    nearest = ", ".join(excerpt(name, 80) for name in difflib.get_close_matches(provider.model, names, 10, cutoff=0))
    return f". Its models with the nearest names are: {nearest}" if names and provider.model not in names else ""


def _advice_for(error: ModelError, name: str, url: str, key: str) -> str:
    if NO_VERSION in str(error):
        return f"{url}: no model answers there; add /v1 to its end"
    if error.failure is Failure.NO_QUOTA:
        return f"{key}: its account is out of credit; top it up"
    if error.failure is Failure.TOOLS_REFUSED:
        return f"BOT_TOOL_MODE: the server of {name} refuses tools; set it to auto"
    if error.failure is Failure.UNAVAILABLE:
        return f"{url}: the model's server gives no answer; check the URL and the network"
    if re.search(r"HTTP 40[13]\b|api.key", str(error), re.IGNORECASE):
        return f"{key}: the model's server rejects it; copy the key again, and check {url}"
    return f"{name}: the model's server refuses the request; check the model's name, and {url}"
