import os
import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tools import ToolError
from tools.files import delete_file, list_files, read_file, write_file

CHINESE = "城市,金额,备注\n上海,12.5,第一季度的销售额比去年同期增长了很多\n北京,30,客户已经付款，等待发货\n"
GERMAN = "Stadt;Betrag;Notiz\nMünchen;12,5;Größere Lieferung für März\nKöln;30;Schöne Grüße aus dem Büro\n"
RUSSIAN = "Город;Сумма;Заметка\nМосква;12;Покупатель уже оплатил заказ и ждёт доставки\n"


async def test_a_file_is_written_listed_read_and_deleted(use, context):
    assert await use(list_files) == "This chat has no files."
    await use(write_file, path="notes/笔记.txt", content="第一行")
    assert await use(list_files) == "notes/笔记.txt (9 bytes)"
    assert await use(read_file, path="notes/笔记.txt") == "第一行"
    with pytest.raises(ToolError, match="is a folder"):
        await use(delete_file, path="notes")
    await use(delete_file, path="notes/笔记.txt")
    assert not (context.folder / "notes").exists()


@pytest.mark.parametrize("function", [read_file, delete_file])
async def test_a_missing_file_points_to_the_list(use, function):
    with pytest.raises(ToolError, match="Call list_files"):
        await use(function, path="absent.txt")


async def test_text_is_not_saved_under_a_document_name(use):
    with pytest.raises(ToolError, match="Only text"):
        await use(write_file, path="report.XLSX", content="a,b")


async def test_an_empty_file_says_so(use):
    await use(write_file, path="a", content="")
    assert await use(read_file, path="a") == "The file is empty."


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(categories=["L", "M", "N", "P", "S", "Zs"], include_characters="\n\t"), min_size=1))
@example("12°C")
@example("✅ done\n❌ no")
async def test_what_was_written_is_read_back(use, text):
    await use(write_file, path="a.txt", content=text)
    assert await use(read_file, path="a.txt") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CHINESE, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        (GERMAN, "cp1252"),
        (RUSSIAN, "cp1251"),
        ('<meta charset="windows-1252"> is wrong for café', "utf-8"),
    ],
)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
async def test_text_is_read_as_people_save_it(use, context, text, encoding, newline):
    (context.folder / "a.csv").write_text(text, encoding, newline=newline)
    guessed = "" if encoding.startswith("utf") else r"\[The encoding was guessed .*\]\n"
    assert re.fullmatch(guessed + re.escape(text), await use(read_file, path="a.csv"))


@pytest.mark.parametrize(
    "text", ["".join(f"line {n}\n" for n in range(3000)), "长" * 30_000], ids=["lines", "one line"]
)
async def test_the_pages_of_a_long_file_add_up_to_it(use, text):
    await use(write_file, path="long.txt", content=text)
    pages = [await use(read_file, path="long.txt", page=page) for page in (1, 2, 3)]
    assert max(map(len, pages)) < 12_000
    assert "".join(page.rpartition("\n[Page")[0] for page in pages) == text
    assert pages[0].endswith(("\n\n[Page 1 of 3. For more, use page=2.]", "长\n[Page 1 of 3. For more, use page=2.]"))
    for page in (0, 4):
        with pytest.raises(ToolError, match="the last 3"):
            await use(read_file, path="long.txt", page=page)


async def test_a_long_list_has_pages(use, context):
    for number in range(300):
        (context.folder / f"{number:050}").touch()
    assert "page=2" in await use(list_files)
    assert f"{299:050}" in await use(list_files, page=2)


async def test_a_stray_nul_does_not_spoil_a_text(use, context):
    (context.folder / "a.csv").write_text(CHINESE.replace("30", "30\0"), "utf-8")
    assert await use(read_file, path="a.csv") == CHINESE


async def test_what_is_not_text_is_refused(use, context):
    (context.folder / "blank.bmp").write_bytes(b"BM" + bytes(500))
    with pytest.raises(ToolError, match="is not text"):
        await use(read_file, path="blank.bmp")
    (context.folder / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 20)
    os.mkfifo(context.folder / "pipe")
    with pytest.raises(ToolError, match="is not text"):
        await use(read_file, path="photo.png")
    with pytest.raises(ToolError, match="is not a file"):
        await use(read_file, path="pipe")
