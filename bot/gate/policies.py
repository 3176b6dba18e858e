"""Which policy is in force: the one in the store, so that every replica judges by the same."""

import codecs
import logging
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from bot.core.settings.chat import ChatSettings
from bot.policy import checks as policy_checks
from bot.policy.file import PolicyError
from bot.policy.policy import TERMINAL, Policy
from bot.store import policy as stored
from bot.store.base import Transaction
from tools._host import Toolbox

log = logging.getLogger(__name__)
LARGEST_FILE = 1_000_000


class Policies:
    def __init__(self, settings: ChatSettings, platforms: Collection[str], toolbox: Toolbox) -> None:
        self._settings, self._platforms, self._toolbox = settings, platforms, toolbox
        self._latest = Policy(settings, platforms)

    @cached_property
    def at_start(self) -> Policy:
        """What this process's own file says. It is checked against the tools, so they must all be there by now."""
        self._latest = self.read(self._settings.bot_policy)
        return self._latest

    def current(self, tx: Transaction) -> Policy:
        if TERMINAL in self._platforms and self._settings.bot_policy:
            return self.at_start  # Trying a file out in the terminal must not change what the server judges by.
        policy = self._latest
        if policy.digest != stored.digest(tx):
            policy = self._latest = Policy(self._settings, self._platforms, stored.text(tx))
        return policy

    def read(self, path: Path | None) -> Policy:
        """Raises a SettingError that names what is wrong with the file."""
        policy = Policy(self._settings, self._platforms, _text_of(path) if path else "")
        if mistakes := list(policy_checks.mistakes(policy, self._toolbox)):
            raise PolicyError(*mistakes)
        for warning in policy_checks.warnings(policy):
            log.warning("BOT_POLICY: %s", warning)
        return policy


def _text_of(path: Path) -> str:
    """Never by a guessed encoding: one wrong letter in a name would let a call past its rule."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise PolicyError(f"{path} is larger than {LARGEST_FILE / 1e6:g} MB")
        marked = path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = path.read_text(encoding="utf-16" if marked else "utf-8-sig")
    except UnicodeError:
        raise PolicyError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as error:
        raise PolicyError(f"{path} cannot be read ({error.strerror})") from None
    if not text.strip():  # As a failed copy leaves it, and it would lift every rule.
        raise PolicyError(f"{path} is empty; if you mean to have no rules, write a comment in it")
    return text
