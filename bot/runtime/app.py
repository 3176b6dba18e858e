"""The wiring: which part is given which."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from bot.agent.asking import Asking
from bot.agent.context import lookup_tool
from bot.agent.conversation import Responder
from bot.agent.execution import Execution
from bot.agent.live import LiveReplies
from bot.agent.loop import Agent
from bot.agent.toolbox import Toolbox
from bot.agent.uploads import Uploads
from bot.agent.validation import Validation
from bot.chat.access import Access
from bot.chat.approvals import Approvals
from bot.chat.cards import Cards
from bot.chat.commands import Commands
from bot.chat.decisions import Decisions
from bot.chat.delivery import Delivery
from bot.chat.intake import Intake
from bot.chat.policy import Policy
from bot.chat.reminders import reminder_tools
from bot.chat.send_file import send_file_tool
from bot.chat.withdrawal import withdraw_tool
from bot.core.logs import current_chat, current_turn
from bot.core.settings.config import Config
from bot.platforms.base import Platform
from bot.platforms.pacing import Pacer
from bot.runtime.metrics import CountingStore
from bot.runtime.restore import Restore
from bot.runtime.sweep import Sweep
from bot.store.base import Job, Store
from bot.store.lease import Lease


@dataclass(frozen=True)
class Rules:
    """The parts that need neither a model nor a platform."""

    store: Store
    policy: Policy
    toolbox: Toolbox
    approvals: Approvals
    intake: Intake
    metrics: CountingStore | None


@dataclass(frozen=True)
class App:
    store: Store
    platforms: Mapping[str, Platform]
    intake: Intake
    agent: Agent
    delivery: Delivery
    sweep: Sweep
    metrics: CountingStore | None
    rules: Rules

    async def work(self, job: Job, lease: Lease) -> None:
        current_chat.set(job.chat)
        current_turn.set("")  # The task may have been started from another chat's turn.
        await (self.agent if job.kind == "turns" else self.delivery).work(job.chat, lease)


def wire_rules(config: Config, store: Store, toolbox: Toolbox, platforms: list[str]) -> Rules:
    policy = Policy(config.chat, platforms)
    cards = Cards(policy)
    approvals = Approvals(policy, cards)
    metrics = CountingStore(store, toolbox) if config.operations.bot_metrics_listen else None
    counted = metrics or store
    access = Access(store, policy, approvals)
    toolbox.add(reminder_tools(store, config.chat.bot_timezone))
    toolbox.add([send_file_tool(store), lookup_tool(toolbox.offered), withdraw_tool(counted, approvals)])
    toolbox.add([access.grant_tool], internal=True)
    toolbox.check_names(name for name, _ in config.chat.bot_approvals)
    commands = Commands(policy, access, approvals, cards, toolbox, config.process.bot_data_dir)
    decisions = Decisions(policy, approvals, cards)
    intake = Intake(counted, access, commands, decisions, config.redact, config.chat.bot_language)
    return Rules(store, policy, toolbox, approvals, intake, metrics)


def wire(
    config: Config,
    rules: Rules,
    platforms: Mapping[str, Platform],
    responder: Responder,
    transcribe: Callable[[bytes, str], Awaitable[str]] | None,
) -> App:
    store, toolbox, approvals = rules.metrics or rules.store, rules.toolbox, rules.approvals
    redact, data_dir = config.redact, config.process.bot_data_dir
    pacers = {name: Pacer(platform.capabilities) for name, platform in platforms.items()}
    agent = Agent(
        store,
        Asking(responder, toolbox, Validation(rules.policy, redact), approvals, config.chat, redact, data_dir),
        Execution(toolbox, approvals, redact, data_dir),
        approvals,
        Uploads(platforms, transcribe, redact, data_dir),
        LiveReplies(store, platforms, pacers, redact),
    )
    delivery = Delivery(store, platforms, pacers, approvals, data_dir)
    restore = Restore(approvals, config.chat, config.platforms)
    sweep = Sweep(store, rules.intake.access, restore, list(platforms), config.operations.bot_retention_days)
    return App(rules.store, platforms, rules.intake, agent, delivery, sweep, rules.metrics, rules)
