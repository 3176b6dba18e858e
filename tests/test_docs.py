"""The manual keeps up with the code."""

import re
from pathlib import Path

import pytest

from bot.agent import asking
from bot.chat import notes, questions
from bot.chat.reminders import bounds, schedules
from bot.core import history
from bot.core.settings.environment import read_env_file
from bot.core.texts import words
from bot.gate import execution, obstacles
from bot.llm import endpoint
from bot.platforms import dialect
from bot.policy import guard
from bot.settings.config import Config, setting_names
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


def test_the_page_of_limits_has_the_figures_of_the_code():
    page = (ROOT / "docs/reference/limits.md").read_text(encoding="utf-8")
    rows = [
        f"{asking.MOST_CALLS} calls in one round",
        f"{questions.MOST_OPEN_TURNS} unanswered messages",
        f"{questions.LONGEST_MESSAGE:,} characters in a message",
        f"{Config.load({}).chat.bot_max_waiting} requests waiting",
        f"{bounds.MOST_REMINDERS} reminders in a chat, of {bounds.LONGEST_TEXT:,} characters",
        f"{notes.MOST_NOTES} notes for each person, of {notes.LONGEST_NOTE} characters",
        f"{schedules.MOST_TASKS} scheduled tasks",
        f"{endpoint.MOST_CHARACTERS:,} characters in a reply",
        f"{history.MOST_EXCHANGES} turns in a request",
        f"{dialect.MOST_STEPS:,} steps",
        f"{obstacles.LONGEST_FOR_APPROVAL:,} characters of arguments",
        f"{execution.LONGEST_PREVIEW:,} characters in a preview",
        f"{execution.LONGEST_RESULT:,} characters in a result",
        f"{guard.MOST_DESTINATIONS} destinations",
    ]
    assert [row for row in rows if f"| {row}" not in page] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.parent / path for path in re.findall(r"]\((.+?)\)", index.read_text(encoding="utf-8"))}
    assert set(PAGES[1:]) - listed == {index}


def test_the_example_names_only_real_settings_and_opens_nothing():
    example = ROOT / ".env.example"
    lines = [line for line in example.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]
    assert {line.removesuffix("=") for line in lines} <= setting_names()
    assert Config.load(read_env_file(example)).platforms == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.relative_to(ROOT).as_posix())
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
