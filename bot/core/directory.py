"""What the platforms have said about people. It is stored and handed to the policy, so every replica judges alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Directory:
    """The members of user groups, and the accounts that are deactivated. Stored as JSON."""

    groups: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """A group that has not been read is absent."""
    deactivated: frozenset[str] = frozenset()
    version: str = ""
    """New at each change, so that a transaction need read no more than this."""
