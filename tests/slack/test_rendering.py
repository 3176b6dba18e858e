import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.platforms.slack import rendering
from bot.platforms.slack.rendering import PART_LENGTH, render

MARKDOWN = MarkdownIt("commonmark").enable("table")
JOINER = "\N{WORD JOINER}"


def tokens(parts, kind):
    return [token for part in parts for token in MARKDOWN.parse(part.markup) if token.type == kind]


def shown(markup):
    """What a CommonMark reader shows, without its styles. Raw HTML shows as nothing."""
    leaves = [leaf for token in MARKDOWN.parse(markup) for leaf in token.children or [token]]
    kinds = ("text", "code_inline", "fence", "code_block")
    return "".join(leaf.content for leaf in leaves if leaf.type in kinds).replace(JOINER, "").strip()


@pytest.mark.parametrize("form", ["{}", "`{}`", "``{}``", "```\n{}\n```", "    {}", "> {}", "- {}", "1. ```\n   {}"])
@pytest.mark.parametrize(
    "text",
    [
        "List<int>",
        "2*3*4",
        "a < b && c",
        "x**2 + y**2",
        "(a+b)*c*(d)",
        "on[0](event)",
        "[note]: x",
        "<!channel> <@U1> <!subteam^S1> @here",
    ],
)
def test_code_and_sums_read_as_written_and_ping_nobody(form, text):
    (part,) = render(form.format(text))
    assert shown(part.markup) == text
    assert not re.search("<[!@]|@here", part.markup)


@pytest.mark.parametrize(
    "text",
    [
        "# Title\n\n**bold** and *slanted*, 这是**重点**内容",
        "[https://example.com/a](https://example.com/a) <https://example.com> ann@here.example `rows[0](a.b)`",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "```html\n<!DOCTYPE html>\n```",
        "```md\nSee [the docs](https://example.com).\n```",
        r"2\*3",
    ],
)
def test_ordinary_markdown_is_left_alone(text):
    assert [part.markup for part in render(text)] == [text]


@pytest.mark.parametrize("target", ["https://example.com", "slack://open", "!date^1^bank^https://example.com", "#C1"])
def test_a_link_in_slacks_own_notation_stays_text(target):
    link = f"<{target}|your bank>"
    assert render(link)[0].markup.startswith("&lt;")
    assert render(f"```\n{link}\n```")[0].markup == f"```\n<{JOINER}{link[1:]}\n```"


def test_a_labelled_link_is_followed_by_its_host():
    link = "[https://bank.example](https://example.com/a*b_(c)?d=1&e=2)"
    assert render(f"See {link}.")[0].markup == f"See {link} (example.com)."


LINK_PIECES = [
    "[bank]",
    "[https://bank.example]",
    "![b]",
    "[1]",
    "[",
    "]",
    "(",
    ")",
    ": ",
    "`",
    "\\",
    "\n",
    "\n\n",
    " ",
]
LINK_PIECES += ["- ", "# ", "|", "\n|-|-|\n", "<", ">", '"t"', "https://bank.example@", "https://else.example/x"]
LINK_PIECES += ["(https://else.example/x)", "(<https://else.example>)", "(https&#58;//else.example)"]


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.sampled_from(LINK_PIECES), max_size=9).map("".join))
@example("- `a\n- [bank](https://else.example) `")
@example("[bank][1]\n\n[1]: https://else.example")
@example("# `a\n[bank]: https://else.example\n\n[bank]")
@example("a\n===\n2. b\n   ```\n[bank](https://else.example)")
@example("a\n===\n2. b\n\n    [bank](https://else.example)")
@example("[bank](https://bank.example@else.example)")
@example('[bank](https://else.example "title")')
def test_no_link_hides_where_it_leads(text):
    for part in render(text):
        leaves = [leaf for token in MARKDOWN.parse(part.markup) for leaf in token.children or ()]
        targets = [str(leaf.attrs.get("href") or leaf.attrs.get("src")) for leaf in leaves]
        assert "else.example" in shown(part.markup) or not any("else.example" in target for target in targets)


@pytest.mark.parametrize("text", ["**总价：**128元", "这是**“重点”**内容", "注意：**重点**，其余", "**Total:**5"])
def test_bold_beside_punctuation_shows_no_asterisks(text):
    assert shown(render(text)[0].markup) == text.replace("*", "")


@pytest.mark.parametrize("unit", ["|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 250 + "\n", "# a\n", "> # a\nb\n"])
def test_the_work_of_rendering_grows_no_faster_than_the_text(unit, monkeypatch):
    parsed, parse = [], rendering._parse
    monkeypatch.setattr(rendering, "_parse", lambda text: parsed.append(found := parse(text)) or found)
    text = unit * (9000 // len(unit))
    assert sum(part.text.count("a") for part in render(text)) >= text.count("a")
    assert sum(map(len, parsed)) < 10 * len(text)


def test_threads_can_render_at_once():
    texts = [f"# {number}\n\n| a | b |\n|---|---|\n" + "| `x` | <y> |\n" * 300 for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(render, texts)) == list(map(render, texts))


def test_nothing_makes_no_part():
    assert render(" \n\n") == []


def test_paragraphs_and_short_code_are_not_split():
    blocks = ["word " * 299 + "end", "```py\n" + "x = 1\n\n" * 200 + "```"] * 4
    parts = render("\n\n".join(blocks))
    assert len(parts) > 1
    assert [sum(part.text.count(block) for part in parts) for block in blocks[:2]] == [4, 4]


@pytest.mark.parametrize(("opening", "indent"), [("````py", ""), ("- ````py", "  "), ("> ````py", "> ")])
def test_long_code_is_closed_and_reopened(opening, indent):
    lines = [f"    if a < {number}: b = 2*3*4  # ```\n" for number in range(400)]
    parts = render(f"{opening}\n{''.join(indent + line for line in lines)}{indent}````\n\nDone.")
    fences = tokens(parts, "fence")
    assert len(fences) > 1
    assert "".join(fence.content for fence in fences) == "".join(lines)
    assert {fence.info for fence in fences} == {"py"}
    assert tokens(parts, "inline")[-1].content == "Done."


def test_a_long_table_repeats_its_header():
    parts = render("| a | b |\n|---|---|\n" + "| some words | more words |\n" * 400)
    assert len(tokens(parts, "table_open")) == len(parts) > 1
    assert len(tokens(parts, "td_open")) == 800


def test_many_headings_stay_within_fifty_blocks():
    parts = render("".join(f"## Heading {number}\n\nA line of text below it.\n\n" for number in range(90)))
    assert len(tokens(parts, "heading_open")) == 90
    assert max(len(tokens([part], "heading_open")) for part in parts) <= 25


FRAGMENTS = ["\n", "\n\n", "\r\n", " ", "    ", "```", "\n```\n", "\n~~~\n", "`", "*", "\\", "<", "&", "> ", "- ", "# "]
FRAGMENTS += ["\n|-|-|\n", "|", "<!here>", "<@U1>", "😀", "。", "\x0c", "\0", "字", "字 ", "字\n", "字|字\n"]


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from([1, 1, 1, 3, 40, 1500])), max_size=12))
def test_nothing_is_lost_and_every_part_fits(runs):
    # Each 字 becomes a character of its own, so that a loss or a change of order shows.
    unique = map(chr, range(0x20000, 0x30000))
    text = re.sub("字", lambda _: next(unique), "".join(fragment * count for fragment, count in runs))
    parts = render(text)

    for form in ("".join(part.text for part in parts), "".join(part.markup or part.text for part in parts)):
        # A table's header and a fence's label may be repeated.
        assert list(dict.fromkeys(re.findall("[\U00020000-\U0002ffff]", form))) == re.findall(
            "[\U00020000-\U0002ffff]", text
        )
    remaining = iter("".join(part.text for part in parts))
    assert all(character in remaining for character in re.sub(r"[\s\0`~>]", "", text))
    for part in parts:
        assert part.text.strip()
        assert len(part.text) <= PART_LENGTH
        assert len((part.markup or "").encode("utf-16-le")) // 2 <= 12_000
        assert not re.search("<!here|<@", part.markup or "")
