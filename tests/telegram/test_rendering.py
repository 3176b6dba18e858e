import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.outgoing import Part
from bot.platforms import styled_text
from bot.platforms.dialect import MOST_STEPS, PARSER
from bot.platforms.telegram import parts
from bot.platforms.telegram.adapter import Telegram
from bot.platforms.telegram.settings import TelegramSettings

render = Telegram(TelegramSettings(telegram_bot_token="1:x", telegram_api_url="http://127.0.0.1"), {}).render


def styles(part):
    return [(span.kind, part.text[span.start : span.end]) for span in part.markup or ()]


@pytest.mark.parametrize(
    "text",
    [
        "List<int> and <b>x</b> and <https://example.com> &amp; &copy;",
        "2*3*4, 2 * 3 * 4, 2**3 + 4**5, (a+b)*(c+d)*2, 长*宽*高, α*β*γ",
        "长**2+宽**2, f(a,**b), {x:*y}, ~~~a~~~",
        "a_b, a_b_c, __init__, _private_, obj.__dict__ and _x, y_1",
        r"C:\Users\_me\*.txt, \\server\share\, \(x\), \d+\.\d+",
        "*.py and *.js, src/**/*.py and lib/**/*.js, **/build/**, *.*",
        "f(*args, **kwargs), COUNT(*) or COUNT(*), '*' and '*'",
        "*/5 * * * */2",
        "handlers[0](event) and [x](tg://user?id=1) and ![a](b)",
        "[1]: https://example.com",
        ">>> print(1)\n>=3",
        "def f(*, a):\n    return a",
        "Total\n=====",
        "7. seven\n7. again\n10. ten",
        "+ 5",
        "*",
        "#",
        "#hashtag costs ~5 or ~6 | 👨‍👩‍👧 🇨🇳",
        "* * * * *",
        "> " * 50 + "deep",
    ],
)
def test_what_only_looks_like_markup_is_shown_as_written(text):
    assert render(text) == [Part(text)]


@pytest.mark.parametrize(
    ("source", "text", "marked"),
    [
        ("**a** *b* ~~c~~ `d`", "a b c d", [("bold", "a"), ("italic", "b"), ("strikethrough", "c"), ("code", "d")]),
        ("***a*** _b c_", "a b c", [("bold", "a"), ("italic", "a"), ("italic", "b c")]),
        ("(**2*3*4**), **.env**", "(2*3*4), .env", [("bold", "2*3*4"), ("bold", ".env")]),
        ("请**注意：**这里", "请注意：这里", [("bold", "注意：")]),
        ("**总价：**128元，**运费：**5元", "总价：128元，运费：5元", [("bold", "总价："), ("bold", "运费：")]),
        ("**总价**128，**Tax:**5", "总价128，Tax:5", [("bold", "总价"), ("bold", "Tax:")]),
        ("API**密钥**(a)是**“甲”**B", "API密钥(a)是“甲”B", [("bold", "密钥"), ("bold", "“甲”")]),
        ("✅**Done**, **yes**/**no**", "✅Done, yes/no", [("bold", "Done"), ("bold", "yes"), ("bold", "no")]),
        ("是~~“原价”~~9，*注：*5", "是“原价”9，注：5", [("strikethrough", "“原价”"), ("italic", "注：")]),
        ("[https://bank.example](https://else.example)", "https://bank.example (https://else.example)", []),
        ("[[1] a](https://example.com)", "[1] a (https://example.com)", []),
        ("## C#\nwords", "C#\n\nwords", [("bold", "C#")]),
        ("> a\n>\n> > b", "a\n\nb", [("blockquote", "a\n\nb")]),
        ("- a\n  - b\n- c", "• a\n   • b\n• c", []),
        ("3. **a**\n\n9. b", "3. a\n\n9. b", [("bold", "a")]),
        ("```py\n  a *b*\n```", "  a *b*", [("pre", "  a *b*")]),
        ("```print(1)\nnot closed", "print(1)\nnot closed", [("pre", "print(1)\nnot closed")]),
        ("[docs](https://example.com/a_b)", "docs (https://example.com/a_b)", []),
        ('![cat](https://example.com/猫 "Tom")', 'cat (https://example.com/猫 "Tom")', []),
        ("[https://example.com](https://example.com)", "https://example.com", []),
    ],
)
def test_markup_becomes_formatting(source, text, marked):
    [part] = render(source)
    assert (part.text, styles(part)) == (text, marked)


def test_a_narrow_table_is_aligned():
    [part] = render("| City | Sum |\n|---|--:|\n| 上海市 | **12** |\n| Rome | 2*3*4 |")
    assert styles(part) == [("pre", "City   | Sum\n-------+------\n上海市 | 12\nRome   | 2*3*4")]


def test_a_wide_table_is_not_padded():
    [part] = render(f"| A | B |\n|---|---|\n| 1 | {'long ' * 20}end |")
    assert (part.text, styles(part)) == (f"A | B\n1 | {'long ' * 20}end", [("bold", "A | B")])


def test_a_row_with_too_many_cells_keeps_them():
    table = "| A | B |\n|---|---|\n| `x|y` | last |"
    assert render(table)[0].text == table


def test_a_long_code_block_is_cut_between_lines_and_stays_code():
    lines = [f"    line{number} = a < b  # 中文😀" for number in range(600)]
    rendered = render("```python\n" + "\n".join(lines) + "\n```")
    assert len(rendered) > 3
    assert [line for part in rendered for line in part.text.split("\n")] == lines
    assert all(part.markup == (parts.Span(0, len(part.text), "pre", "python"),) for part in rendered)


def test_prose_is_cut_between_paragraphs():
    paragraphs = ["A sentence.\nAnother one. " * 40 + "End."] * 10
    assert "\n\n".join(part.text for part in render("\n\n".join(paragraphs))) == "\n\n".join(paragraphs)


def test_an_emoji_is_not_cut_in_two():
    assert {part.text.replace("👩🏽‍💻", "") for part in render("x" + "👩🏽‍💻" * 3000)} == {"x", ""}


def test_formatting_past_the_hundredth_entity_goes_on_in_another_part():
    rendered = render("**a** @alice " * 120)
    assert [len(part.markup) for part in rendered] == [100, 100, 40]


@pytest.mark.parametrize("blank", ["", " \n\t", "\u200b"])
def test_blank_text_has_no_parts(blank):
    assert render(blank) == []


WIDE_TABLE = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 250 + "\n"
COSTLY = {
    "a table of padded rows": WIDE_TABLE,
    "a hundred of those": WIDE_TABLE * 100,
    "quotes that each search the rest": "> # a\nb\n" * 500,
    "deep emphasis": "*a " * 1000 + "a* " * 1000,
    "deep lists": "- " * 5000 + "a",
    "many lines under a deep indent": "- " * 15 + "a\n" + "b\n" * 2000,
    "brackets": "[" * 20_000,
    "unclosed links": "[a](http://x " * 2000,
}


@pytest.mark.parametrize("source", COSTLY.values(), ids=COSTLY)
def test_markdown_that_would_cost_too_much_is_shown_as_written(source):
    assert len(PARSER.parse(source)) <= min(len(source), MOST_STEPS)
    rendered = render(source)
    assert "".join("".join(part.text for part in rendered).split()) == "".join(source.split())
    assert len(rendered) <= 1 + len(source) // 2000


def test_a_very_long_answer_of_ordinary_markdown_keeps_its_formatting():
    rendered = render(f"**Point** {'word ' * 30}[link](https://example.com)\n\n" * 1060)
    assert [style for part in rendered for style in styles(part)] == [("bold", "Point")] * 1060


def test_threads_do_not_disturb_each_other():
    sources = [WIDE_TABLE, "- **a** [b](https://example.com)\n" * 100] * 4
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(render, sources)) == list(map(render, sources))


SIGNS = [
    *("*", "**", "_", "__", "~~", "`", "\n```\n", "\n", "\n\n", " ", "    ", "\t", "\r\n", "\\", "|", "[", "]", "("),
    *(")", "\n- ", "\n> ", "\n# ", "\n12. ", "\n---\n", "\n|-|-|\n", "<", ">", "&", "@", "![", "](https://例.com)"),
    *("\n| 甲 | 乙 |\n|-|-|\n| ", " **粗** ", " `码` ", "😀", "字", "é", "7", " @007 "),
]
pieces = st.tuples(st.sampled_from(SIGNS), st.sampled_from([1] * 12 + [2, 3, 150, 2100]))
documents = st.lists(pieces, max_size=30).map(lambda drawn: "".join(sign * n for sign, n in drawn)[:12_000])


def content(text):
    """What no markup is made of."""
    return re.sub(r"[\sa-z*_~`|\[\]()>#!:/.+•—\\-]", "", text)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(documents)
def test_nothing_is_lost_and_every_part_is_valid(source):
    rendered = render(source)
    assert content("".join(part.text for part in rendered)) == content(source)
    for part in rendered:
        assert part.text.strip()
        assert len(part.text) <= 4096
        assert len(part.markup or ()) <= 100
        assert all(0 <= span.start < span.end <= len(part.text) for span in parts.spans_of(part))


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.sampled_from(SIGNS), max_size=6).map("".join).filter(parts.is_plain))
def test_the_fast_path_skips_no_formatting(source):
    text, spans = styled_text.convert(source)
    assert (text.split(), spans) == (source.split(), [])
