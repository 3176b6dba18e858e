"""The list of tools that `/tools` and `countersign tools` show."""

from bot.agent.toolbox import Toolbox
from bot.chat.policy import Policy
from bot.core.texts import English
from bot.core.visible import excerpt
from tools._host import Tool


def list_tools(toolbox: Toolbox, policy: Policy, say: English) -> str:
    lines = [
        f"{tool.name}{_approval(tool, policy, say)}: {excerpt(tool.description.splitlines()[0], 100)}"
        if tool.description.strip()
        else f"{tool.name}{_approval(tool, policy, say)}"
        for tool in toolbox.offered()
    ]
    lines += [f"{name} ({say.tool_off.format(setting=setting)})" for name, setting in toolbox.off.items()]
    lines += [say.server_down.format(server=server) for server in toolbox.servers_down]
    return "\n".join(lines)


def _approval(tool: Tool, policy: Policy, say: English) -> str:
    override = policy.override(tool.name)
    needed = tool.approvals if override is None else override
    if callable(needed):
        return f" ({say.may_need_approval})"
    if needed > 1:
        return f" ({say.needs_approvals.format(count=needed)})"
    return f" ({say.needs_approval})" if needed else ""
