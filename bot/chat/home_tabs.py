"""Keeping each person's Home tab current with their list of what waits.

It goes around the outbox: only the latest view matters, and a platform that will not take it must delay no card.
"""

import asyncio
import hashlib
import logging
from dataclasses import dataclass
from functools import partial

from bot.chat import pending
from bot.core.outgoing import Part, Verb
from bot.core.records import route_to
from bot.core.retry import retrying
from bot.core.texts import words
from bot.gate.gate import Gate
from bot.platforms.base import HasHomeTab, Press, Refused, RetryLater
from bot.store import home_tabs
from bot.store.base import Store, Transaction
from bot.store.home_tabs import HomeTab

log = logging.getLogger(__name__)

_LOOK_EVERY = 0.5
_BETWEEN_VIEWS = 1
"""Seconds. Slack takes 100 views a minute from a workspace."""
_TABS_IN_ROUND = 5
_CLAIM_SECONDS = 30
"""After that, a tab whose update failed is tried again."""
_IN_USE_FOR = 3600
_PAUSE_IN_USE, _PAUSE_OTHERWISE = 3, 120
"""The least seconds between two updates of one tab."""


def turn_page(tx: Transaction, press: Press, subject: str) -> str:
    """Take a press on Previous or Next in a Home tab."""
    home_tabs.show_page(tx, press.sender, pending.page_asked_for(press, subject) or 0)
    return ""


@dataclass(frozen=True)
class HomeTabs:
    """The worker for one platform's Home tabs. It asks nothing of the platform until someone has opened theirs."""

    store: Store
    gate: Gate
    platform: HasHomeTab

    async def keep_current(self) -> None:
        """Run until cancelled."""
        await self.store.transact_retrying(home_tabs.outdate_all)  # The settings may name other people now.
        while True:
            try:
                await self._update_some()
            except RetryLater as error:
                log.info("The Home tabs wait for %s: %r", self.platform.name, error)
            except Exception:
                log.exception("A Home tab could not be updated")
            await asyncio.sleep(_LOOK_EVERY)

    async def _update_some(self) -> None:
        claim = partial(home_tabs.claim, platform=self.platform.name, most=_TABS_IN_ROUND, seconds=_CLAIM_SECONDS)
        if tabs := await self.store.transact_retrying(claim):
            backlog = await pending.read_backlog(self.store, self.gate)
            for tab in tabs:
                await self._update(tab, await self._view(tab, backlog))

    async def _view(self, tab: HomeTab, backlog: pending.Backlog) -> Part:
        account = tab.reader.account
        route = route_to(account)
        if await self.store.transact_retrying(partial(self.gate.admits, account=account, route=route)):
            return await backlog.page(route, tab.reader, tab.page, Verb.TURN_HOME_PAGE)
        return Part(words(tab.reader.language).stranger.format(account=account))

    async def _update(self, tab: HomeTab, view: Part) -> None:
        digest = hashlib.sha256(repr(view).encode()).hexdigest()
        if digest != tab.digest:
            try:
                await retrying(partial(self.platform.show_home, tab.reader.account, view), RetryLater, tries=3)
            except (Refused, RetryLater) as error:
                if isinstance(error, RetryLater) and not error.doubtful:
                    raise
                # It is left alone until it is opened again.
                log.warning("%s will not show a Home tab: %s", self.platform.name.title(), error)
                await self.store.transact_retrying(partial(home_tabs.forget, tab=tab))
                return
        pause = _PAUSE_IN_USE if self.store.clock() < tab.used_at + _IN_USE_FOR else _PAUSE_OTHERWISE
        await self.store.transact_retrying(partial(home_tabs.note_shown, tab=tab, digest=digest, pause=pause))
        if digest != tab.digest:
            await asyncio.sleep(_BETWEEN_VIEWS)
