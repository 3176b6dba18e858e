"""What an account may do by its nature, whatever its roles. The gate and the policy ask this, and name no platform."""

from dataclasses import dataclass

API = "api"
"""The platform of programs. A key's account is also its chat."""
LOGIN = "login"
"""The platform of people's user names in other systems, such as CI. Such an account only says who is meant."""
TERMINAL = "terminal"
"""The platform of whoever runs `countersign chat`."""


@dataclass(frozen=True)
class Abilities:
    """The defaults are those of a person on a chat platform."""

    reads_messages: bool = True
    """Cards and notices can be sent to it. Otherwise it asks how its requests stand."""
    approves_for_others: bool = True
    approves_own_calls: bool = True
    """It can fill a seat that is the requester's."""
    decides_alone: bool = False
    """It has the bot's settings and store anyway, so it needs no access, and nobody else is asked about its calls."""
    needs_key: bool = False
    """It has access only while its key is in the settings."""


_PERSON = Abilities()
_BY_PLATFORM = {
    API: Abilities(reads_messages=False, approves_for_others=False, approves_own_calls=False, needs_key=True),
    LOGIN: Abilities(reads_messages=False, approves_for_others=False, approves_own_calls=False),
    TERMINAL: Abilities(approves_for_others=False, decides_alone=True),
}


def abilities_of(name: str) -> Abilities:
    """The abilities of an account, or of those who speak in a chat or on a platform."""
    return _BY_PLATFORM.get(name.partition(":")[0], _PERSON)
