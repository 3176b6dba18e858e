import asyncio

import pytest

from bot.core.outgoing import Part
from bot.core.records import Route
from bot.platforms.base import Quote
from bot.platforms.slack import lookups
from tests.support.fake_model import transcript
from tests.support.fake_slack import BOT_USER, JOINED, Refusal
from tests.support.stage import SLACK_USER


@pytest.fixture
def root(workspace, monkeypatch):
    monkeypatch.setattr(lookups, "THREAD_SECONDS", 10)
    return workspace.remember(JOINED, user="U2", text="a &amp; b")["ts"]


@pytest.fixture
def reply(workspace, root):
    return lambda text, **fields: workspace.remember(JOINED, text=text, thread_ts=root, **{"user": "U3"} | fields)


@pytest.fixture
def mention(workspace, inbox, listening, root):
    async def mention(text="explain"):
        await workspace.say("U1", f"<@{BOT_USER}> {text}", JOINED, thread_ts=root)
        first, second = await inbox.next(), await inbox.next()
        assert first == second
        return first

    return mention


def pages_read(workspace):
    return [method for method, _ in workspace.calls].count("conversations.replies")


async def test_each_earlier_message_comes_once_with_its_author(slack, workspace, root, reply, mention):
    workspace.largest_page, workspace.users["U3"] = 2, {"real_name": "Cy"}
    reply("ask <@U3>")
    await slack.send(Route("slack", JOINED, root), Part("The bot's own"))
    reply("", user=None, bot_id="B2", username="Pager", attachments=[{"text": "Disk full"}])
    reply("", attachments=[{"is_share": True, "author_id": "U2", "text": "Noon"}])
    context = (await mention()).context
    assert context[0] == Quote("", "U2", "a & b", (), "thread", float(root))
    assert [(quote.author, quote.text) for quote in context[1:]] == [
        ("Cy", "ask @Cy"),
        ("Pager", "[Attachment by Pager]\n> Disk full"),
        ("Cy", "[Forward by @U2]\n> Noon"),
    ]
    assert pages_read(workspace) == 2


async def test_a_thread_under_the_bots_own_answer_begins_with_it(slack, workspace, inbox, listening):
    root = (await slack.send(Route("slack", "U1"), Part("It is 4."))).partition("/")[2]
    await workspace.say("U1", "why?", thread_ts=root)
    assert [(quote.author, quote.text) for quote in (await inbox.next()).context] == [("Countersign", "It is 4.")]


async def test_a_command_needs_no_thread(workspace, mention):
    assert ((await mention("stop")).command, pages_read(workspace)) == ("stop", 0)


@pytest.mark.parametrize(("count", "length", "kept"), [(1200, 1, lookups.MOST_REPLIES), (9, 5000, 4), (4, 20_000, 2)])
async def test_a_long_thread_gives_its_root_and_its_end_and_the_rest_as_a_file(
    slack, reply, mention, count, length, kept
):
    for number in range(count):
        reply(f"reply{number} " + "x" * length)
    first, note, *rest = (await mention()).context
    assert (first.text, note.text) == ("a & b", "[Earlier replies are left out here.]")
    assert [quote.text.split()[0] for quote in rest] == [f"reply{number}" for number in range(count - kept, count)]
    assert rest[-1].text.endswith("[The rest is left out.]") is (length > lookups.LONGEST_REPLY)
    whole = (await slack.download(*note.attachments)).decode()
    assert (whole.count("U3 wrote:\n> reply"), whole.count("x"), "explain" in whole) == (count, count * length, False)


async def test_one_long_reply_is_cut_and_comes_whole_in_the_file(slack, reply, mention):
    reply("x" * (lookups.LONGEST_REPLY + 1))
    _, cut, note = (await mention()).context
    assert cut.text.count("x") == lookups.LONGEST_REPLY
    assert (await slack.download(*note.attachments)).count(b"x") == lookups.LONGEST_REPLY + 1


async def test_files_past_the_limit_are_only_named(workspace, reply, mention):
    for number in range(lookups.MOST_FILES + 1):
        reply("", files=[workspace.file(f"{number}.txt", b"a")])
    context = (await mention()).context
    assert sum(len(quote.attachments) for quote in context) == lookups.MOST_FILES
    assert context[1].text == "[A file is left out: 0.txt]"


@pytest.mark.parametrize("trouble", ["slow", "rate limit"])
async def test_a_thread_that_does_not_come_in_time_follows_as_a_file(slack, workspace, mention, monkeypatch, trouble):
    if trouble == "slow":
        monkeypatch.setattr(lookups, "THREAD_SECONDS", 0.01)
        workspace.held["conversations.replies"] = asyncio.Event()
    else:
        workspace.refuse_next["conversations.replies"] = [Refusal("ratelimited", status=429)]
    (note,) = (await mention()).context
    workspace.held.clear()
    assert await slack.download(*note.attachments) == b"U2 wrote:\n> a & b\n\n"


async def test_the_asker_is_told_of_a_thread_that_cannot_be_read_and_the_next_question_brings_it(both):
    first, second = both.model.question(), both.model.question()
    root = both.slack.remember(JOINED, user="U2", text="The depot closes")["ts"]
    both.slack.refuse_next["conversations.replies"] = [Refusal("missing_scope") for _ in range(2)]
    for question in (first, second):
        await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {question.text}", JOINED, thread_ts=root)
        await both.sees(JOINED, question.answer)
    assert both.slack.text(JOINED).count("couldn't read thread.txt") == 1
    assert "> The depot closes" in transcript(both.model.about(second)[0])
