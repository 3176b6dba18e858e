"""The checks of `countersign doctor`, but for the models'."""

from collections import Counter
from collections.abc import Sequence

from bot.agent.toolbox import Toolbox, open_toolbox
from bot.chat.policy import Policy
from bot.cli.setup.findings import in_time
from bot.core.settings.config import Config
from bot.core.settings.environment import ENV_FILE, read_entries
from bot.core.settings.platforms import SlackSettings, TelegramSettings
from bot.platforms.base import Finding
from bot.runtime.app import wire_rules
from bot.store.base import Store
from tools._host import SettingError


def env_file() -> list[Finding]:
    distinct = {(entry.name.upper(), entry.value) for entry in read_entries() if entry.value}
    findings = [
        Finding("warning", f"{name} has {count} values in {ENV_FILE}, and only the last counts; keep one line")
        for name, count in sorted(Counter(name for name, _ in distinct).items())
        if count > 1
    ]
    if distinct and ENV_FILE.stat().st_mode & 0o077:
        findings.append(Finding("warning", f"Other users can open {ENV_FILE}; run chmod 600 {ENV_FILE}"))
    return findings


async def telegram(settings: TelegramSettings, recipients: Sequence[str] = ()) -> list[Finding]:
    from bot.platforms.telegram.checks import check

    return await in_time(check(settings, recipients), "TELEGRAM_API_URL")


async def slack(settings: SlackSettings, recipients: Sequence[str] = ()) -> list[Finding]:
    from bot.platforms.slack.checks import check

    return await in_time(check(settings, recipients), "SLACK_API_URL")


async def platforms(config: Config) -> list[Finding]:
    if not config.platforms:
        return [Finding("warning", "No platform has a token, so only `countersign chat` works; run `countersign init`")]
    shared = config.chat.bot_approval_chat
    recipients: dict[str, list[str]] = {"telegram": [], "slack": []}
    for name in dict.fromkeys([*(a for admin in config.chat.bot_admins for a in sorted(admin)), shared]):
        if name:
            platform, _, room = name.partition("/")[0].partition(":")
            recipients[platform].append(room)
    findings = []
    if "telegram" in config.platforms:
        findings += await telegram(config.telegram, recipients["telegram"])
    if "slack" in config.platforms:
        findings += await slack(config.slack, recipients["slack"])
    if shared and shared.partition(":")[0] not in config.platforms:
        fix = "its platform has no token, so the bot will not start; set the token, or choose another chat"
        findings.append(Finding("failure", f"BOT_APPROVAL_CHAT: {fix}"))
    return findings


async def tools(config: Config, store: Store) -> list[Finding]:
    try:
        async with open_toolbox(config.process, config.redact) as toolbox:
            policy = wire_rules(config, store, toolbox, config.platforms).policy
            return [
                Finding("ok", f"{len(toolbox.offered())} tools are on; `countersign tools` lists them"),
                *(
                    Finding("warning", f"BOT_MCP_CONFIG: server {name} is down ({why}); check its entry")
                    for name, why in toolbox.servers_down.items()
                ),
                *(_quorum(policy, toolbox) if config.platforms else ()),
            ]
    except SettingError as error:
        return [Finding("warning", f"The bot will not start until this is mended: {error}")]


def _quorum(policy: Policy, toolbox: Toolbox) -> list[Finding]:
    admins = policy.settings.bot_admins
    if not admins:
        return [Finding("warning", "BOT_ADMINS is not set, so nothing can be approved; run `countersign init`")]
    absent = [admin for admin in admins if not any(map(policy.serves, admin))]
    problems = [
        f"BOT_ADMINS: {'+'.join(sorted(admin))} cannot vote, as their platform has no token; set the token"
        for admin in absent
    ]
    votes = len(admins) - len(absent)
    # A function's number depends on the arguments, and is taken to be the least that needs an admin.
    needs = {tool.name: 1 if callable(tool.approvals) else tool.approvals for tool in toolbox.offered()}
    needs |= {name: count for name in needs if (count := policy.override(name)) is not None}
    if short := [f"{name} needs {count}" for name, count in needs.items() if count > votes]:
        problems.append(f"BOT_ADMINS: {votes} can vote, but {', '.join(short)}; add admins, or lower BOT_APPROVALS")
    barred = [name for name, count in needs.items() if count == votes > 0]
    if barred and not policy.settings.bot_self_approval:
        problems.append(
            f"BOT_SELF_APPROVAL is off, which leaves too few votes for an admin's own request for {', '.join(barred)}; "
            "add an admin to BOT_ADMINS"
        )
    return [Finding("warning", text) for text in problems] or [Finding("ok", "There are enough admins for every tool")]
