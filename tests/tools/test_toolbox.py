"""Which tools are on, and which gets a name, among the built-in ones, those that the bot adds and the operator's."""

import json
from dataclasses import replace

import pytest

from bot.core.redaction import Redactor
from bot.core.settings.process import ProcessSettings
from bot.runtime.toolbox import open_toolbox
from tests.support.stage import USER
from tools._builtin.calculator import calculator
from tools._host import Catalogue, SettingError, Toolbox, built
from tools._host.names import OwnTool


def named(name, description="built in"):
    return replace(built(calculator), name=name, description=description)


def with_own(name):
    return Catalogue({}, {}, own={name: OwnTool(named(name, "mine"), "mine.py, line 1")})


def test_a_plug_in_replaces_a_newer_tool_that_the_bot_adds(caplog):
    toolbox = Toolbox(with_own("remember"))
    toolbox.add([named("remember")])
    assert [tool.description for tool in toolbox.offered()] == ["mine"]
    assert "your remember replaces the built-in tool" in caplog.text


@pytest.mark.parametrize(("name", "internal"), [("send_file", False), ("grant_access", True), ("newer", True)])
def test_the_first_releases_names_and_the_bots_own_machinery_still_clash(name, internal):
    with pytest.raises(SettingError, match=f"(BOT_TOOLS_DIR|mine.py, line 1): .*{name}.*rename"):
        Toolbox(with_own(name)).add([named(name)], internal)


def opened(**settings):
    return open_toolbox(ProcessSettings.load(settings), Redactor({}))


def plug_ins(*names):
    return "".join(f'@tool\ndef {name}():\n    """Mine."""\n' for name in names)


async def test_tools_that_are_off_are_not_offered_and_stay_known(servers):
    servers.add_tools(plug_ins("get_order", "refund"))
    await servers.start(BOT_TOOLS_OFF="Query_Database, get_*, *_reminder*, grant_*", BOT_APPROVALS="get_weather:1")
    await servers.ask()
    offered = {tool["function"]["name"] for tool in servers.model.requests[0]["tools"]}
    assert {"calculator", "refund", "send_file"} <= offered
    assert not {"query_database", "get_weather", "get_order", "set_reminder", "list_reminders"} & offered

    servers.telegram.say(USER, "/tools")
    await servers.sees(USER, "set_reminder (off: listed in BOT_TOOLS_OFF)")


async def test_a_plug_in_takes_the_name_of_a_built_in_tool_that_is_off(servers, caplog):
    names = ["calculator", "fetch_url", "send_email", "send_file"]
    servers.add_tools(plug_ins(*names))
    await servers.start(BOT_TOOLS_OFF="calculator,fetch_url,send_*")
    await servers.ask()
    offered = [tool["function"] for tool in servers.model.requests[0]["tools"]]
    assert sorted(tool["name"] for tool in offered if tool["description"] == "Mine.") == names
    assert "replaces" not in caplog.text


async def test_a_servers_tools_can_be_turned_off_but_not_the_bots_own_machinery(tmp_path, scripted):
    (config := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"s": scripted}}))
    async with opened(BOT_MCP_CONFIG=str(config), BOT_TOOLS_OFF="s__p*,s__die,grant_*") as toolbox:
        toolbox.add([named("grant_access")], internal=True)
        toolbox.check_names(["s__peek"])
        assert {name for name in toolbox.off if "__" in name} == {"s__peek", "s__process", "s__picture", "s__die"}
        assert [name for name in ("s__peek", "s__fail", "grant_access") if not toolbox.find(name)] == ["s__peek"]


async def test_an_entry_that_turns_nothing_off_is_pointed_out(caplog):
    async with opened(BOT_TOOLS_OFF="gte_*,send_email") as toolbox:
        toolbox.check_names([])
    assert "gte_* matches no tool" in caplog.text
    async with opened(BOT_TOOLS_OFF="run_pyhton") as toolbox:
        with pytest.raises(SettingError, match=r"^BOT_TOOLS_OFF: no tool is named run_pyhton"):
            toolbox.check_names([])
