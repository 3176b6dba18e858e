"""All that the bot needs of this package, and the only module of it that the bot imports. Private."""

from tools._api.settings import CommaList, SettingError, Settings, Url, require, tidy
from tools._api.threads import in_own_thread
from tools._api.titles import MoneyOption, currency_digits, missing_arguments, names_in, parse_money, parse_title
from tools._api.tool import (
    Context,
    OutcomeUnknown,
    ReportedError,
    RichResult,
    Tool,
    ToolError,
    ToolSpec,
    TurnedAway,
    built,
    tool,
)
from tools._builtin.files.folder import flush, held, held_copies, hold, remove_older, resolve, save, sizes
from tools._builtin.tables import chart_tools
from tools._host.apis import load_apis
from tools._host.meaning import meaning_of
from tools._host.names import TOOLS_OFF, Catalogue, matches
from tools._host.registry import import_built_ins, load
from tools._host.toolbox import Toolbox
from tools._remote.mcp import Servers, connect, sign_in_for

__all__ = [
    "TOOLS_OFF",
    "Catalogue",
    "CommaList",
    "Context",
    "MoneyOption",
    "OutcomeUnknown",
    "ReportedError",
    "RichResult",
    "Servers",
    "SettingError",
    "Settings",
    "Tool",
    "ToolError",
    "ToolSpec",
    "Toolbox",
    "TurnedAway",
    "Url",
    "built",
    "chart_tools",
    "connect",
    "currency_digits",
    "flush",
    "held",
    "held_copies",
    "hold",
    "import_built_ins",
    "in_own_thread",
    "load",
    "load_apis",
    "matches",
    "meaning_of",
    "missing_arguments",
    "names_in",
    "parse_money",
    "parse_title",
    "remove_older",
    "require",
    "resolve",
    "save",
    "sign_in_for",
    "sizes",
    "tidy",
    "tool",
]
