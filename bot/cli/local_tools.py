"""The tools, for a command that reads the audit trail and needs to know which of their arguments are money."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from functools import cache

from bot.core.settings.process import ProcessSettings
from tools._host import SettingError, Tool, load


def loaded_when_asked(settings: ProcessSettings) -> Callable[[], Sequence[Tool]]:
    """Gives the built-in tools and the user's own. Tools that will not load must not keep anyone from the trail."""

    @cache
    def tools() -> Sequence[Tool]:
        try:
            with contextlib.redirect_stdout(sys.stderr):  # What a tool's file prints is no part of a CSV.
                return list(load(settings.bot_tools_dir, settings.bot_tools_off).tools.values())
        except SettingError as error:
            print(f"The tools could not be loaded, so some amounts may be missing. {error}", file=sys.stderr)
            return ()

    return tools
