"""Which policy is in force: the one in the store, so that every replica judges by the same."""

import codecs
import logging
import threading
from collections.abc import Collection
from functools import cached_property
from itertools import islice
from pathlib import Path

from bot.core.abilities import abilities_of
from bot.policy import checks as policy_checks
from bot.policy.file import MOST_PROBLEMS, PolicyError
from bot.policy.policy import Policy
from bot.settings.chat import ChatSettings
from bot.store import directory
from bot.store import policy as stored
from bot.store.base import Transaction
from tools._host import Toolbox

log = logging.getLogger(__name__)
LARGEST_FILE = 1_000_000


class Policies:
    """Reads this process's policy file, and keeps the stored policy parsed."""

    def __init__(self, settings: ChatSettings, platforms: Collection[str], toolbox: Toolbox) -> None:
        self.path = settings.bot_policy
        self._settings = settings
        self._platforms = platforms
        self._toolbox = toolbox
        self._latest = Policy(settings, platforms)
        self._parsing = threading.Lock()

    @cached_property
    def at_start(self) -> Policy:
        """What this process's own file says. It is checked against the tools, so they must all be there by now."""
        self._latest = self.read(self.path)
        return self._latest

    def current(self, tx: Transaction) -> Policy:
        """The policy to judge by in this transaction."""
        if self.path and any(abilities_of(platform).decides_alone for platform in self._platforms):
            return self.at_start  # Trying a file out in the terminal must not change what the server judges by.
        digest, directory_version = stored.versions(tx)
        policy = self._latest
        if policy.digest != digest:
            policy = self._parse_stored(tx)
        if policy.directory.version != directory_version:
            policy = self._latest = policy.with_directory(directory.get(tx))
        return policy

    def _parse_stored(self, tx: Transaction) -> Policy:
        # Another replica has checked and stored it. Of the transactions that notice this together, one parses it.
        text = stored.text(tx)
        with self._parsing:
            policy = self._latest
            if policy.text != text:
                policy = self._latest = Policy(self._settings, self._platforms, text)
            return policy

    def remember(self, policy: Policy) -> None:
        """Keep a policy that this process is storing, so that `current` need not parse it."""
        self._latest = policy

    def read(self, path: Path | None) -> Policy:
        """Read and check a file, or raise a SettingError that names its mistakes. Not for the event loop."""
        policy = Policy(self._settings, self._platforms, _text_of(path) if path else "")
        if mistakes := list(islice(policy_checks.mistakes(policy, self._toolbox), MOST_PROBLEMS)):
            raise PolicyError(*mistakes)
        for warning in policy_checks.warnings(policy, self._toolbox):
            log.warning("BOT_POLICY: %s", warning)
        return policy


def _text_of(path: Path) -> str:
    """The file's text. Its encoding is never guessed: one wrong letter in a name would let a call past its rule."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise PolicyError(f"{path} is larger than {LARGEST_FILE / 1e6:g} MB")
        is_utf16 = path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = path.read_text(encoding="utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeError:
        raise PolicyError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as error:
        raise PolicyError(f"{path} cannot be read ({error.strerror})") from None
    if not text.strip():  # As a failed copy leaves it, and it would lift every rule.
        raise PolicyError(f"{path} is empty; if you mean to have no rules, write a comment in it")
    return text
