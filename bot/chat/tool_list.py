"""The list of tools that `/tools` and `countersign tools` show."""

from collections.abc import Sequence

from bot.core.texts import English
from bot.core.visible import excerpt
from bot.policy.policy import Policy
from tools._host import TOOLS_OFF, Tool, Toolbox


def list_tools(tools: Sequence[Tool], toolbox: Toolbox, policy: Policy, say: English) -> str:
    """A line for each tool with the approval that it needs, and then those that are off."""
    lines = [_tool_line(tool, policy, say) for tool in tools]
    for name, setting in toolbox.off.items():
        why = say.tool_turned_off if setting == TOOLS_OFF else say.tool_off
        lines.append(f"{name} ({why.format(setting=setting)})")
    lines += [say.server_down.format(server=server) for server in toolbox.servers_down]
    return "\n".join(lines)


def _tool_line(tool: Tool, policy: Policy, say: English) -> str:
    approval = _approval_needed(tool, policy, say)
    name = f"{tool.name} ({approval})" if approval else tool.name
    description = tool.description.strip()
    return f"{name}: {excerpt(description.splitlines()[0], 100)}" if description else name


def _approval_needed(tool: Tool, policy: Policy, say: English) -> str:
    """What a call of this tool needs, in words. Empty if it needs nothing."""
    override = policy.override(tool.name)
    needed = tool.approvals if override is None else override
    if policy.rules_about(tool.name):
        return say.policy_decides
    if tool.requester_confirms and override is None:
        return say.needs_confirmation
    if callable(needed):
        return say.may_need_approval
    if needed > 1:
        return say.needs_approvals.format(count=needed)
    return say.needs_approval if needed else ""
