"""The manual keeps up with the code."""

import re
from pathlib import Path

import pytest

from bot.core.settings.config import Config, setting_names
from bot.core.settings.environment import read_env_file
from bot.core.texts import words
from tests.support.stage import ADMIN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_setting_and_command_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = [*setting_names(), *(f"`/{command}" for command in words("en").commands)]
    assert [name for name in names if name not in manual] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.parent / path for path in re.findall(r"]\((.+?)\)", index.read_text(encoding="utf-8"))}
    assert set(PAGES[1:]) - listed == {index}


def test_the_example_names_only_real_settings_and_opens_nothing():
    example = ROOT / ".env.example"
    lines = [line for line in example.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]
    assert {line.removesuffix("=") for line in lines} <= setting_names()
    assert Config.load(read_env_file(example)).platforms == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_within_the_project_leads_somewhere(page):
    links = re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    assert [
        (to.name, anchor) for to, anchor in targets if not to.exists() or (anchor and anchor not in anchors(to))
    ] == []


async def test_the_readme_s_tool_runs_with_one_admin(servers, monkeypatch):
    (source,) = re.findall(r"```python\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.chdir(servers.folder)
    servers.add_tools(source)
    await servers.start()
    _, card = await servers.request(("announce", {"text": "All is well"}), "All is well", user=ADMIN)
    await servers.press(ADMIN, card, "approve")
    await servers.sees(ADMIN, "Done: Published.")
    assert (servers.folder / "status.txt").read_text(encoding="utf-8") == "All is well"
