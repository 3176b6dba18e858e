"""`countersign doctor`: rehearse the bot's start, then ask each service."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import aiohttp

from bot.cli import serve
from bot.cli.setup import model_checks
from bot.cli.setup.findings import check_platform, failed, report
from bot.core import logs
from bot.core.abilities import abilities_of
from bot.core.records import platform_of
from bot.core.redaction import Redactor
from bot.core.settings.environment import ENV_FILE, parse, read_text, values_of
from bot.core.settings.process import Address
from bot.platforms.base import Finding
from bot.policy import checks as policy_checks
from bot.policy.policy import Policy
from bot.runtime.app import Rules
from bot.settings.config import Config, setting_names
from bot.settings.mistakes import likely_mistakes
from bot.store.base import StoreUnavailable
from tools._host import SettingError, Toolbox, ToolSpec, tidy


@dataclass
class _Learnt:
    """What the rehearsal finds out for the checks after it."""

    policy: Policy
    tools: Sequence[ToolSpec] = ()
    toolbox: Toolbox | None = None


async def run(arguments: Namespace) -> int:
    # First, as a misspelt name is often why the settings cannot be loaded.
    found = [Finding("warning", text) for text in (*likely_mistakes(), *_env_file_warnings())]
    report(found, Redactor(os.environ))
    config = Config.load()
    learnt = _Learnt(Policy(config.chat, config.platforms))
    for check in (_check_start, _check_apis, _check_platforms, _check_models):
        new = await check(config, learnt)
        report(new, config.redact)
        found += new
    levels = Counter(finding.level for finding in found)
    print(f"\nFailures: {levels['failure']}. Warnings: {levels['warning']}.")
    return 1 if failed(found) else 0


def _env_file_warnings() -> Iterator[str]:
    entries = parse(read_text())
    distinct = {(entry.name.upper(), entry.value) for entry in entries if entry.value}
    for name, count in sorted(Counter(name for name, _ in distinct).items()):
        if count > 1:
            yield f"{name} has {count} values in {ENV_FILE}, and only the last counts; keep one line"
    for name, value in values_of(entries).items():
        if name in setting_names() and tidy(os.environ[name]) != tidy(value):
            yield f"{name} has another value in the environment, which wins over {ENV_FILE}; unset it there"
    if distinct and ENV_FILE.stat().st_mode & 0o077:
        yield f"Other users can open {ENV_FILE}; run chmod 600 {ENV_FILE}"


async def _check_start(config: Config, learnt: _Learnt) -> list[Finding]:
    """Rehearse the start. What would stop the bot is a failure, and what it would warn of is a warning."""
    with logs.collect_warnings() as warnings:
        try:
            async with serve.started(await _for_rehearsal(config), rehearsal=True) as app:
                toolbox = app.rules.gate.toolbox
                for name, why in toolbox.servers_down.items():
                    if not any(f"server {name} is down" in text for text in warnings):
                        warnings.append(f"MCP server {name} is down: {why}")
                if config.platforms and config.chat.bot_admins:
                    warnings += _admin_quorum_warnings(app.rules)
                if config.platforms:
                    warnings += _policy_quorum_warnings(app.rules.policy)
                learnt.policy = app.rules.policy
                learnt.toolbox = toolbox
                learnt.tools = toolbox.offered()
                outcome = Finding("ok", f"The store opens, and {len(learnt.tools)} tools are on")
        except SettingError as error:
            outcome = Finding("failure", str(error))
        except StoreUnavailable as error:
            outcome = Finding("failure", f"The store cannot be used ({error}); check BOT_DATA_DIR, or DATABASE_URL")
    return [outcome, *(Finding("warning", text) for text in warnings)]


async def _check_apis(config: Config, learnt: _Learnt) -> list[Finding]:
    found = []
    for api in learnt.toolbox.apis if learnt.toolbox else ():
        if problem := await api.problem():
            found.append(Finding("failure", f"BOT_APIS: {api.name}: {problem}; check its url, and the network"))
        else:
            found.append(Finding("ok", f"The API {api.name} answers"))
    return found


async def _for_rehearsal(config: Config) -> Config:
    """These settings, changed so that a start takes no port from a running bot and downloads no model."""
    addresses = {name: value for name, value in config.operations if isinstance(value, Address)}
    any_port = {name: address._replace(port=0) for name, address in addresses.items() if await _has_bot(address)}
    # A hosted model takes the embedded one's place. A rehearsal sends it nothing.
    hosted = {} if config.model.main else {"openai_base_url": "http://embedded.invalid/v1"}
    operations = config.operations.model_copy(update=any_port)
    model = config.model.model_copy(update=hosted)
    return replace(config, operations=operations, model=model)


async def _has_bot(address: Address) -> bool:
    """Whether a running bot answers at this address."""
    url = f"http://{address}/healthz"
    patience = aiohttp.ClientTimeout(total=5)
    try:
        async with aiohttp.request("GET", url, allow_redirects=False, timeout=patience) as response:
            return await response.content.read(16) in (b"ok\n", b"starting\n", b"unavailable\n")
    except (aiohttp.ClientError, TimeoutError, UnicodeError):
        return False


def _admin_quorum_warnings(rules: Rules) -> Iterator[str]:
    """A warning for each way in which BOT_ADMINS has too few votes for the tools."""
    policy = rules.policy
    admins = policy.settings.bot_admins
    absent = [admin for admin in admins if not any(map(policy.serves, admin))]
    for admin in absent:
        yield f"BOT_ADMINS: {'+'.join(sorted(admin))} cannot vote, as their platform has no token; set the token"
    votes = len(admins) - len(absent)
    # A function's number depends on the arguments, and is taken to be the least that needs an admin.
    tools = [tool for tool in rules.gate.toolbox.offered() if not policy.names_exactly(tool.name)]
    needs = {tool.name: 1 if callable(tool.approvals) else tool.approvals for tool in tools}
    needs |= {name: count for name in needs if (count := policy.override(name)) is not None}
    if short := [f"{name} needs {count}" for name, count in needs.items() if count > votes]:
        yield f"BOT_ADMINS: {votes} can vote, but {', '.join(short)}; add admins, or lower BOT_APPROVALS"
    barred = ", ".join(name for name, count in needs.items() if count == votes > 0)
    if barred and not policy.settings.bot_self_approval:
        yield f"BOT_SELF_APPROVAL is off, so an admin's own request for {barred} has too few votes; add an admin"


def _policy_quorum_warnings(policy: Policy) -> Iterator[str]:
    """A warning for each way in which a role has too few votes for the policy file."""
    for role in policy_checks.approving_roles(policy):
        voters = {account for account in policy.holders(role) if abilities_of(account).approves_for_others}
        for person in sorted({"+".join(sorted(policy.accounts_of(account) & voters)) for account in voters}):
            if not any(map(policy.serves, person.split("+"))):
                yield f"BOT_POLICY: {person} cannot vote for {role}, as their platform has no token; set the token"
    yield from (f"BOT_POLICY: {text}" for text in policy_checks.shortfalls(policy))


def _recipients(policy: Policy) -> dict[str, str]:
    """Every account and chat that a card may be sent to, and every user group, with where it is named."""
    named = [(account, "BOT_ADMINS") for admin in policy.settings.bot_admins for account in sorted(admin)]
    named += [(policy.settings.bot_approval_chat or "", "BOT_APPROVAL_CHAT")]
    for role in policy_checks.approving_roles(policy):
        named += [(account, f"BOT_POLICY, role {role}") for account in sorted(policy.holders(role))]
    named += [(rule.chat, f"BOT_POLICY, {rule.label}") for rule in policy.file.rule if rule.chat]
    named += [(group, f"BOT_POLICY, role {policy.roles_holding(group)[0]}") for group in sorted(policy.groups)]
    recipients: dict[str, str] = {}
    for chat, source in named:
        recipients.setdefault(chat.partition("/")[0], source)
    return recipients


async def _check_platforms(config: Config, learnt: _Learnt) -> list[Finding]:
    if not config.platforms:
        effect = "only `countersign chat` works"
        if config.chat.bot_api_keys:
            effect = "nobody can approve a program's request"
        return [Finding("warning", f"No platform has a token, so {effect}; run `countersign init`")]
    found = []
    everywhere = _recipients(learnt.policy).items()
    for name, platform in config.descriptions.items():
        recipients = {chat.partition(":")[2]: source for chat, source in everywhere if platform_of(chat) == name}
        found += await check_platform(platform, recipients)
    return found


async def _check_models(config: Config, learnt: _Learnt) -> list[Finding]:
    tools = list(learnt.tools)
    return [*await model_checks.check_main(config.model, tools), *await model_checks.check_others(config.model, tools)]
