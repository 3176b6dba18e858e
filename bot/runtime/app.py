"""The wiring: which part is given which."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from bot.agent.asking import Asking
from bot.agent.context import lookup_tool
from bot.agent.conversation import Responder
from bot.agent.live import LiveReplies
from bot.agent.loop import Agent
from bot.agent.uploads import Uploads
from bot.api.requests import Requests
from bot.api.watcher import Watcher
from bot.chat.access import grant_tool
from bot.chat.commands import Commands
from bot.chat.delivery import Delivery
from bot.chat.files import file_tools
from bot.chat.home_tabs import HomeTabs
from bot.chat.intake import Intake
from bot.chat.models import ModelChoice
from bot.chat.notes import recall, remember_tool
from bot.chat.reminders.schedules import schedule_tool
from bot.chat.reminders.tools import reminder_tools
from bot.chat.report.command import Reports
from bot.chat.withdrawal import withdraw_tool
from bot.core.abilities import API, TERMINAL
from bot.core.logs import current_chat, current_turn
from bot.gate.execution import Execution
from bot.gate.gate import Gate
from bot.gate.policies import Policies
from bot.gate.reload import Reloads
from bot.platforms.base import HasHomeTab, Platform
from bot.platforms.pacing import Pacer
from bot.policy.policy import Policy
from bot.runtime.directory import DirectoryReader
from bot.runtime.metrics import Metrics
from bot.runtime.restore import Restore
from bot.runtime.sweep import Sweep
from bot.settings.config import Config
from bot.store.base import Job, JobKind, Store
from bot.store.lease import Lease
from bot.store.watched import WatchedStore
from tools._host import Tool, Toolbox


@dataclass(frozen=True)
class Rules:
    """The parts that need neither a model nor a platform."""

    store: Store
    policy: Policy
    gate: Gate
    metrics: Metrics | None


@dataclass(frozen=True)
class App:
    """All the parts of a running bot."""

    store: Store
    platforms: Mapping[str, Platform]
    intake: Intake
    agent: Agent
    delivery: Delivery
    reports: Reports
    home_tabs: Sequence[HomeTabs]
    sweep: Sweep
    metrics: Metrics | None
    rules: Rules
    requests: Requests
    serving: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once a server's start has succeeded. Requests and jobs that come sooner wait for it."""

    async def work(self, job: Job, lease: Lease) -> None:
        """Do one job: a chat's turns, its outbox or its report."""
        current_chat.set(job.chat)
        current_turn.set("")  # The task may have been started from another chat's turn.
        match job.kind:
            case JobKind.TURNS:
                await self.agent.work(job.chat, lease)
            case JobKind.OUTBOX:
                await self.delivery.work(job.chat, lease)
            case JobKind.REPORT:
                await self.reports.work(job.chat, lease)


def wire_rules(config: Config, store: Store, toolbox: Toolbox, platforms: list[str]) -> Rules:
    """Build the gate, and add the tools that need the store to the toolbox."""
    # Also with no keys, so that the requests of one that was removed come to an end.
    served = platforms if TERMINAL in platforms else [*platforms, API]
    gate = Gate(Policies(config.chat, served, toolbox), toolbox, config.redact)

    metrics = Metrics(toolbox) if config.operations.bot_metrics_listen else None
    if metrics:
        store = WatchedStore(store, metrics.count, time_turns=True)

    async def tools_for(account: str) -> list[Tool]:
        return await store.transact_retrying(partial(gate.tools_for, account=account))

    toolbox.add([*reminder_tools(store, config.chat.bot_timezone), *file_tools(store)])
    toolbox.add([remember_tool(store, gate), schedule_tool(store, gate, config.chat.bot_timezone)])
    toolbox.add_exempt_from_policy([lookup_tool(tools_for), withdraw_tool(store, gate)])
    toolbox.add_exempt_from_policy([grant_tool(store)], internal=True)
    toolbox.check_names(name for name, _ in config.chat.bot_approvals)
    return Rules(store, gate.policies.at_start, gate, metrics)


def wire(
    config: Config,
    rules: Rules,
    platforms: Mapping[str, Platform],
    responder: Responder,
    transcribe: Callable[[bytes, str], Awaitable[str]] | None,
) -> App:
    """Build the parts that talk to the model and the platforms, around the gate."""
    store, gate = rules.store, rules.gate
    redact = config.redact
    data_dir = config.process.bot_data_dir
    capabilities = {name: platform.capabilities for name, platform in platforms.items()}
    pacers = {name: Pacer(each) for name, each in capabilities.items()}
    commands = Commands(gate, capabilities, ModelChoice(gate, config.model.choices))
    reloads = Reloads()
    directory = DirectoryReader(store, gate, platforms)
    cueing_store = WatchedStore(store, directory.note)
    intake = Intake(WatchedStore(cueing_store, reloads.note), gate, commands, config.chat.bot_language)
    agent = Agent(
        store,
        Asking(responder, gate, config.chat, data_dir, partial(recall, gate)),
        Execution(store, gate, data_dir),
        Uploads(platforms, transcribe, redact, data_dir),
        LiveReplies(store, platforms, pacers, redact),
    )
    delivery = Delivery(store, platforms, pacers, gate, data_dir)
    reports = Reports(store, gate, capabilities, data_dir)
    home_tabs = [HomeTabs(store, gate, each) for each in platforms.values() if isinstance(each, HasHomeTab)]
    restore = Restore(gate, config.chat, list(platforms))
    retention_days = config.operations.bot_retention_days
    sweep = Sweep(cueing_store, gate, restore, rules.policy.platforms, retention_days, data_dir, reloads, directory)
    requests = Requests(store, gate, Watcher(store), data_dir)
    return App(
        rules.store, platforms, intake, agent, delivery, reports, home_tabs, sweep, rules.metrics, rules, requests
    )
