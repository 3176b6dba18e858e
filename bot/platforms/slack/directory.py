"""Slack's user groups and deactivated accounts."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Mapping, Sequence

from bot.core.records import Json
from bot.platforms.base import DirectoryChange
from bot.platforms.directory import NoSuchGroup, Profile, UnreadableGroup
from bot.platforms.slack.api import Api, SlackError, Unavailable
from bot.platforms.slack.lookups import name_of

log = logging.getLogger(__name__)

MOST_ASKED_SINGLY = 40
"""Accounts that get a request each. The rest are found in the list of the whole workspace."""
PAGE_SIZE = 500
_CURES = {
    "missing_scope": "add the scope usergroups:read under OAuth & Permissions, then reinstall the app",
    "no_such_subteam": "copy the ID of an enabled group from its page in Slack, under Copy group ID",
    "plan_upgrade_required": "user groups need a paid plan, so upgrade, or list the people by their ids",
}
_OTHER_CURE = "ask an owner of the workspace to let the app read user groups, or list the people by their ids"


class _Allowance:
    """Lets a burst of requests through, and then one in each interval."""

    def __init__(self, burst: int, per_minute: int) -> None:
        self._interval = 60 / (per_minute - burst)
        self._credit = self._interval * (burst - 1)
        self._used_until = 0.0

    async def take(self) -> None:
        debt = max(0, self._used_until - time.monotonic())
        self._used_until = time.monotonic() + debt + self._interval
        await asyncio.sleep(debt - self._credit)


class SlackDirectory:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._unknown_accounts: set[str] = set()
        # Slack counts each method apart. Of the 100 a minute for users.info, some are left for people's names.
        self._group_requests = _Allowance(burst=8, per_minute=18)
        self._page_requests = _Allowance(burst=5, per_minute=18)
        self._user_requests = _Allowance(burst=MOST_ASKED_SINGLY, per_minute=80)

    async def members(self, group: str) -> frozenset[str]:
        await self._group_requests.take()
        try:
            reply = await self._api.web.usergroups_users_list(usergroup=group.removeprefix("slack:"))
        except (SlackError, Unavailable) as error:
            if _is_outage(error):
                raise
            problem = NoSuchGroup if error.code == "no_such_subteam" else UnreadableGroup
            raise problem(f"{error.code}: {_CURES.get(error.code, _OTHER_CURE)}") from None
        if reply["users"] is None:
            raise Unavailable("a reply without the members")
        return frozenset(f"slack:{user}" for user in reply["users"])

    async def profiles(self, accounts: Sequence[str]) -> AsyncIterator[Mapping[str, Profile]]:
        replies = await asyncio.gather(*map(self._user, accounts[:MOST_ASKED_SINGLY]), return_exceptions=True)
        yield _profiles_by_account([reply for reply in replies if isinstance(reply, dict)])
        for reply in replies:
            if isinstance(reply, BaseException):
                raise reply
        if rest := set(accounts[MOST_ASKED_SINGLY:]):
            async for page in self._workspace():
                yield {account: answer for account, answer in _profiles_by_account(page).items() if account in rest}

    async def _user(self, account: str) -> Json | None:
        await self._user_requests.take()
        try:
            user: Json | None = (await self._api.web.users_info(user=account.removeprefix("slack:")))["user"]
        except (SlackError, Unavailable) as error:
            if _is_outage(error):
                raise
            if account not in self._unknown_accounts:
                self._unknown_accounts.add(account)
                log.warning("Slack will not say whether %s is deactivated (%s); check that id", account, error)
            return None
        return user

    async def _workspace(self) -> AsyncIterator[list[Json]]:
        """All the users of the workspace, a page at a time."""
        cursor = None
        while True:
            await self._page_requests.take()
            page = await self._api.web.users_list(limit=PAGE_SIZE, cursor=cursor)
            yield page["members"] or []
            if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
                return


def as_change(event: Json, event_id: str) -> DirectoryChange | None:
    """The change that an event tells of, if any. A group's events are only cues, as their lists may be cut short."""
    match event:
        case {"type": "subteam_members_changed", "subteam_id": group} | {
            "type": "subteam_updated",
            "subteam": {"id": group},
        }:
            return DirectoryChange(event_id, f"slack:{group}")
        case {"type": "user_change", "user": {"id": user} as profile}:
            return DirectoryChange(event_id, f"slack:{user}", deactivated=bool(profile.get("deleted")))
    return None


def _profiles_by_account(users: Sequence[Json]) -> dict[str, Profile]:
    return {f"slack:{user['id']}": Profile(name_of(user), bool(user.get("deleted"))) for user in users}


def _is_outage(error: SlackError | Unavailable) -> bool:
    return isinstance(error, Unavailable) and not error.doubtful
