"""The public API for writing tools. Every other name in this package is private."""

from tools._api.tool import Context, ToolError, tool

__all__ = ["Context", "ToolError", "tool"]
