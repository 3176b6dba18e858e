"""All that the bot needs of this package, and the only module of it that the bot imports. Private."""

from tools._folder import remove_older, resolve, save
from tools._mcp import Servers, connect
from tools._registry import Catalogue, give_way, import_built_ins, load
from tools._settings import SettingError, Settings, Url, require, tidy
from tools._threads import in_own_thread
from tools._tool import Context, Tool, ToolError, ToolSpec, built, tool

__all__ = [
    "Catalogue",
    "Context",
    "Servers",
    "SettingError",
    "Settings",
    "Tool",
    "ToolError",
    "ToolSpec",
    "Url",
    "built",
    "connect",
    "give_way",
    "import_built_ins",
    "in_own_thread",
    "load",
    "remove_older",
    "require",
    "resolve",
    "save",
    "tidy",
    "tool",
]
