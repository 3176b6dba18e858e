"""Keeping the stored directory true to the platforms: at a start, at their events, and every few minutes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial

from bot.chat import joiners_and_leavers
from bot.core.records import platform_of
from bot.core.retry import retrying
from bot.gate import notices
from bot.gate.gate import Gate
from bot.platforms.base import Platform, RetryLater
from bot.platforms.directory import HasDirectory, NoSuchGroup, Profile, UnreadableGroup
from bot.policy.policy import Policy
from bot.runtime.runners.tasks import cancel
from bot.store import directory, people, seen
from bot.store.base import DirectoryStale, Fact, Store, Transaction

log = logging.getLogger(__name__)

READ_EVERY = 180
PATIENCE = 5
"""Seconds for which a reading holds up a start or a reload. Then it goes on in the background."""

_Reading = Callable[[], Awaitable[None]]


class DirectoryReader:
    """Asks the platforms that have a directory. An outage changes nothing, and is waited out."""

    def __init__(self, store: Store, gate: Gate, platforms: Mapping[str, Platform]) -> None:
        self._store = store
        self._gate = gate
        self._sources = {name: each.directory for name, each in platforms.items() if isinstance(each, HasDirectory)}
        self._wanted: dict[str, _Reading] = {}
        """By its subject: a group, an account, or a platform for all its accounts."""
        self._running: dict[str, asyncio.Task[None]] = {}
        self._named: set[str] = set()
        """The accounts whose names this process has stored."""

    async def read_groups(self, policy: Policy) -> None:
        """Read a policy's groups before it comes into force, or their members would lose their requests and grants."""
        await _for_a_while(self._ask_for_groups(policy, policy.groups))

    async def read_accounts(self) -> None:
        """Learn who has left. A start does so before it takes a press, which may have been made by one of them."""
        await _for_a_while(self.ask_for_accounts())

    def note(self, fact: Fact) -> None:
        if isinstance(fact, DirectoryStale):
            self._ask(f"cue {fact.subject}", partial(self._follow_cue, fact.subject))

    async def run(self) -> None:
        """Read everything again at intervals, as events get lost. Of several replicas, one does."""
        due_at = self._store.clock() + READ_EVERY
        while self._sources:
            await asyncio.sleep(0.5)
            if self._store.clock() >= due_at:
                due_at = self._store.clock() + READ_EVERY
                if await self._store.transact_retrying(self._claim_round):
                    await self._follow_cue("")
        await asyncio.Event().wait()

    async def close(self) -> None:
        await cancel(self._running.values())

    def _claim_round(self, tx: Transaction) -> bool:
        return seen.first_time(tx, f"directory:{','.join(self._sources)}:{tx.now // READ_EVERY}")

    async def _follow_cue(self, subject: str) -> None:
        policy = await self._store.transact_retrying(self._gate.policy)
        if not subject:
            self._ask_for_groups(policy, policy.groups)
            self.ask_for_accounts()
        elif subject in policy.groups:
            self._ask_for_groups(policy, [subject])
        elif subject in policy.directory.deactivated:
            await self._read_accounts(platform_of(subject), only=subject)

    def _ask_for_groups(self, policy: Policy, groups: Collection[str]) -> list[asyncio.Task[None]]:
        readable = sorted(group for group in groups if platform_of(group) in self._sources)
        return [self._ask(group, partial(self._read_group, group, policy.roles_holding(group))) for group in readable]

    def ask_for_accounts(self) -> list[asyncio.Task[None]]:
        return [self._ask(platform, partial(self._read_accounts, platform)) for platform in self._sources]

    def _ask(self, subject: str, reading: _Reading) -> asyncio.Task[None]:
        """Start a reading. However often one is asked for while it runs, it is done once more."""
        self._wanted[subject] = reading
        if subject not in self._running:
            self._running[subject] = asyncio.create_task(self._read_while_wanted(subject))
        return self._running[subject]

    async def _read_while_wanted(self, subject: str) -> None:
        warn = partial(log.warning, "Who is who could not be read (%s: %s). The last answer holds", subject)
        try:
            while reading := self._wanted.pop(subject, None):
                await retrying(reading, RetryLater, notify=warn)
        except Exception:
            log.exception("Who is who could not be read (%s)", subject)
        finally:
            del self._running[subject]

    async def _read_group(self, group: str, roles: Collection[str]) -> None:
        stored = (await self._store.transact_retrying(directory.get)).groups.get(group)
        members: frozenset[str] | None
        try:
            members = await self._sources[platform_of(group)].members(group)
        except UnreadableGroup as problem:
            log.warning("BOT_POLICY: the user group %s cannot be read: %s", group, problem)
            await self._store.transact_retrying(partial(self._report, group, str(problem)))
            if not isinstance(problem, NoSuchGroup):
                return
            members = None

        def store_unless_overtaken(tx: Transaction) -> bool:
            if directory.lock(tx).groups.get(group) not in (stored, members):
                return False
            joiners_and_leavers.set_members(tx, self._gate, group, members, roles)
            return True

        # If another replica has stored a list meanwhile, only a new reading shows which of the two is the later.
        if members != stored and not await self._store.transact_retrying(store_unless_overtaken):
            self._ask(group, partial(self._read_group, group, roles))

    def _report(self, group: str, problem: str, tx: Transaction) -> None:
        """Tell the admins, once a day."""
        if seen.first_time(tx, f"unreadable:{group}:{problem}:{tx.now // 86_400}"):
            policy = self._gate.policy(tx)
            notices.tell_admins(tx, policy, lambda say: say.group_unreadable.format(group=group, problem=problem))

    async def _read_accounts(self, platform: str, only: str = "") -> None:
        def plan(tx: Transaction) -> tuple[list[str], frozenset[str]]:
            policy = self._gate.policy(tx)
            accounts = [only] if only else joiners_and_leavers.accounts_to_check(tx, policy)
            return [each for each in accounts if platform_of(each) == platform], policy.directory.deactivated

        # Answers are compared with what was stored before they were asked for, so that none undoes a later event.
        accounts, deactivated = await self._store.transact_retrying(plan)
        async for profiles in self._sources[platform].profiles(accounts):
            for account, (_, is_deactivated) in profiles.items():
                if is_deactivated != (account in deactivated):
                    change = joiners_and_leavers.deactivate if is_deactivated else joiners_and_leavers.reactivate
                    await self._store.transact_retrying(partial(change, gate=self._gate, account=account))
            await self._learn_names(profiles)

    async def _learn_names(self, profiles: Mapping[str, Profile]) -> None:
        names = {account: name for account, (name, _) in profiles.items() if name and account not in self._named}
        if names:
            await self._store.transact_retrying(partial(people.learn_names, names=names))
            self._named.update(names)


async def _for_a_while(readings: list[asyncio.Task[None]]) -> None:
    if readings:
        await asyncio.wait(readings, timeout=PATIENCE)
