import asyncio
import os
import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tools import ToolError
from tools._builtin import files
from tools._builtin.files import delete_file, list_files, read_file, write_file
from tools._builtin.files import folder as chat_folder
from tools._workers.documents import pages
from tools._workers.documents.markup import Unreadable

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
async def test_a_missing_file_is_named(use, function):
    with pytest.raises(ToolError, match="There is no file 'absent"):
        await use(function, path="absent.txt")


async def test_text_is_not_saved_under_a_document_name(use):
    with pytest.raises(ToolError, match="Only text"):
        await use(write_file, path="report.XLSX", content="a,b")


async def test_an_empty_file_says_so(use):
    await use(write_file, path="a", content="")
    assert await use(read_file, path="a") == "The file is empty."


@pytest.fixture
def conversions(monkeypatch):
    """Lists the files that are converted, and spares each the start of a process."""
    converted = []

    async def here(worker, *, chat, seconds, **arguments):
        converted.append(arguments["path"].name)
        try:
            return await asyncio.to_thread(pages.work, **arguments)
        except Unreadable as error:
            raise ToolError(str(error)) from None

    monkeypatch.setattr(files, "in_child", here)
    return converted


@pytest.mark.usefixtures("conversions")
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
@pytest.mark.usefixtures("conversions")
async def test_text_is_read_as_people_save_it(use, context, text, encoding, newline):
    (context.folder / "a.csv").write_text(text, encoding, newline=newline)
    guessed = "" if encoding.startswith("utf") else r"\[The encoding was guessed .*\]\n"
    assert re.fullmatch(guessed + re.escape(text), await use(read_file, path="a.csv"))


@pytest.mark.parametrize(
    "text", ["".join(f"line {n}\n" for n in range(3000)), "长" * 30_000], ids=["lines", "one line"]
)
async def test_the_pages_of_a_long_file_add_up_to_it(use, text):
    await use(write_file, path="long.txt", content=text)
    shown = [await use(read_file, path="long.txt", page=page) for page in (1, 2, 3)]
    assert max(map(len, shown)) < 12_000
    assert "".join(page.rpartition("\n[Page")[0] for page in shown) == text
    assert shown[0].endswith(("\n\n[Page 1 of 3. For more, use page=2.]", "长\n[Page 1 of 3. For more, use page=2.]"))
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


async def test_the_model_can_name_the_encoding(use, context):
    (context.folder / "a.csv").write_text("1,张三", "gbk")
    assert await use(read_file, path="a.csv", encoding="gbk") == "1,张三"
    assert "张三" not in await use(read_file, path="a.csv", encoding="cp1252")
    for encoding in ("klingon", "zlib"):
        with pytest.raises(ToolError, match="such as utf-8"):
            await use(read_file, path="a.csv", encoding=encoding)


async def test_an_accent_late_in_a_file_decides_its_encoding(use, context):
    (context.folder / "a.csv").write_text("1,Ann\n" * 100_000 + GERMAN, "cp1252")
    assert GERMAN in await use(read_file, path="a.csv", page=600_000 // pages.PAGE + 1)


async def test_a_file_is_converted_once_until_it_changes(use, context, conversions):
    await use(write_file, path="a", content="x" * pages.PAGE * 32)
    await asyncio.gather(*(use(read_file, path="a", page=page) for page in range(1, 33)))
    assert conversions == ["a"]
    (context.folder / "a").write_text("new")
    assert await use(read_file, path="a") == "new"
    await use(delete_file, path="a")
    assert not list(context.folder.glob("*cache*"))


async def test_a_file_that_cannot_be_read_is_tried_once(use, context, conversions):
    (context.folder / "a").write_bytes(b"PK\x03\x04")
    results = await asyncio.gather(*(use(read_file, path="a", page=n) for n in (1, 2, 3)), return_exceptions=True)
    assert all("damaged" in str(result) for result in results)
    assert conversions == ["a"]


async def test_only_so_many_conversions_are_kept(use, context, conversions, monkeypatch):
    monkeypatch.setattr(chat_folder, "MAX_CACHED_FILES", 2)
    for name in "abcd":
        await use(write_file, path=name, content=name)
        await use(read_file, path=name)
    assert len(list(context.folder.glob("*cache*"))) == 2


async def test_every_page_of_a_file_that_is_too_long_says_so(use, conversions, monkeypatch):
    monkeypatch.setattr(pages, "MAX_CHARACTERS", 20_000)
    await use(write_file, path="a", content="x" * 30_000)
    for page in (1, 2):
        assert "its end is left out" in await use(read_file, path="a", page=page)
