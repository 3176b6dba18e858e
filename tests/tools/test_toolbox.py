"""Which tool gets a name, among the built-in ones, those that the bot adds and the operator's."""

from dataclasses import replace

import pytest

from bot.gate.toolbox import Toolbox
from tools._host import Catalogue, SettingError, built
from tools.calculator import calculator


def named(name, description="built in"):
    return replace(built(calculator), name=name, description=description)


def test_a_plug_in_replaces_a_newer_tool_that_the_bot_adds(caplog):
    toolbox = Toolbox(Catalogue({"remember": named("remember", "mine")}, {}))
    toolbox.add([named("remember")])
    assert [tool.description for tool in toolbox.offered()] == ["mine"]
    assert "your remember replaces the built-in tool" in caplog.text


@pytest.mark.parametrize(("name", "internal"), [("send_file", False), ("grant_access", True), ("newer", True)])
def test_the_first_releases_names_and_the_bots_own_machinery_still_clash(name, internal):
    with pytest.raises(SettingError, match=f"BOT_TOOLS_DIR: .*{name}.*rename"):
        Toolbox(Catalogue({name: named(name)}, {})).add([named(name)], internal)
