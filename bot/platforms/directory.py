"""The ability of a platform to say who is in a user group, and whose account is deactivated."""

from collections.abc import AsyncIterator, Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from bot.platforms.base import Refused


class UnreadableGroup(Refused):
    """The platform will not list a group's members. The text names the cause and its cure."""


class NoSuchGroup(UnreadableGroup):
    """The group never existed, or has been deleted or disabled."""


class Profile(NamedTuple):
    """What a platform says of an account."""

    name: str
    is_deactivated: bool


class DirectorySource(Protocol):
    """Both methods keep within the platform's rate limits, and raise RetryLater in an outage."""

    async def members(self, group: str) -> frozenset[str]:
        """The accounts in a group, such as `slack:S1`. Raises UnreadableGroup."""

    def profiles(self, accounts: Sequence[str]) -> AsyncIterator[Mapping[str, Profile]]:
        """The profile of each account, in batches, the first ones first. Unknown accounts are left out."""


@runtime_checkable
class HasDirectory(Protocol):
    """A platform that has this ability. It also hands over a `DirectoryChange` when it hears of one."""

    @property
    def directory(self) -> DirectorySource: ...
