"""What the rest of the bot knows of a platform without its adapter: its settings, its ids, and how it is set up."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import ClassVar

from bot.core.records import Person
from bot.platforms.base import Finding, Platform
from tools._host import Settings, tidy

Menus = Mapping[str, Mapping[str, str]]
"""For each language, the commands to list, with their purposes. The language "" is for everyone else."""


@dataclass(frozen=True)
class Ids:
    """What a platform's ids look like. The patterns are regular expressions for what follows `platform:`."""

    user: str
    group: str
    example_user: str
    example_group: str
    where_to_find: str
    """A sentence that tells people how to learn their own id."""
    thread: str = ""
    """What may follow a chat's id and a slash. Empty if cards cannot be sent to a thread."""
    user_group: str = ""
    """A named list of users, which a role can hold. Empty if the adapter has no `directory` to read one from."""
    upper_case: bool = False
    """Whether ids are always in upper case, so that one typed in lower case can be corrected."""


class CannotPair(Exception):
    """The platform cannot tell who sent a code. The text says why."""


@dataclass(frozen=True)
class Pairing:
    """A wait for someone to send the bot a one-time code, by which `countersign init` learns their id."""

    instruction: str
    sender: Callable[[], Awaitable[Person | None]]
    """Who has sent the code in private, if anyone has."""


class Description(ABC):
    """A platform with the operator's settings for it.

    Every command imports every description, so one imports its platform's library only inside its methods.
    """

    name: ClassVar[str]
    """In lower case. It starts each of the platform's accounts and chats."""
    ids: ClassVar[Ids]
    settings_type: ClassVar[type[Settings]]
    """Its secrets are the fields with `repr=False`."""
    tokens: ClassVar[Mapping[str, str]]
    """The settings that `countersign init` asks for, each with its question. The first turns the platform on."""
    where_to_get_tokens: ClassVar[str]
    url_setting: ClassVar[str]
    """The setting to check when the platform does not answer."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.settings = self.settings_type.load(environment)

    @classmethod
    def has_token(cls, environment: Mapping[str, str]) -> bool:
        first, *_ = cls.tokens
        return bool(tidy(environment.get(first, "")))

    @property
    def needs_listen_address(self) -> str | None:
        """If these settings have the platform post its events to BOT_LISTEN, a few words that name them."""
        return None

    def polls(self, public_url: str | None) -> bool:
        """Whether the adapter fetches its events in a way that only one replica at a time may."""
        return False

    @abstractmethod
    def adapter(self, commands: Collection[str], menus: Menus, public_url: str | None) -> Platform:
        """A new adapter, which has not connected yet."""

    @abstractmethod
    async def check(self, recipients: Mapping[str, str]) -> list[Finding]:
        """What `countersign doctor` finds out. It must take no event from a running bot.

        `recipients` are the ids of the users and groups that get cards, and of the user groups in roles, each with the
        setting that names it.
        """

    @abstractmethod
    def pair(self, code: str) -> AbstractAsyncContextManager[Pairing]:
        """Watch for this code, and leave every other message for the bot. Raises CannotPair."""
