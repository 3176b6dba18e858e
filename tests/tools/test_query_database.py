import asyncio
import sqlite3
from contextlib import closing

import psutil
import pytest

from tools import ToolError
from tools._api.settings import SettingError
from tools._builtin import _child, query_database
from tools._host.registry import load

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
SHOP = """
    CREATE TABLE makers (id INTEGER PRIMARY KEY AUTOINCREMENT);
    CREATE TABLE "sold items" (item TEXT, price INT, photo BLOB, maker REFERENCES makers);
    INSERT INTO "sold items" VALUES ('update kit', 731, x'00ff', NULL);
    CREATE VIRTUAL TABLE notes USING fts5(body);
    INSERT INTO notes VALUES ('green tea');
    CREATE VIEW broken AS SELECT * FROM gone;
"""


def create(file, script):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)
    return file


@pytest.fixture
def file(tmp_path):
    return create(tmp_path / "my shop?#%.db", SHOP)


@pytest.fixture
def query(use, database_tool, file):
    found = database_tool(file)
    return lambda sql: use(found, sql=sql)


def test_without_a_database_the_tool_is_off_so_that_no_figure_is_made_up():
    catalogue = load(None)
    assert "query_database" not in catalogue.tools
    assert catalogue.off["query_database"] == "BOT_SQL_DATABASE"


def test_the_model_is_shown_the_schema(database_tool, file):
    description = database_tool(file).description
    assert 'makers(id INTEGER); "sold items"(item TEXT, price INT, photo BLOB, maker REFERENCES makers)' in description
    assert "sqlite_sequence" not in description


def test_a_large_schema_is_shortened_to_names(database_tool, tmp_path):
    tables = "".join(f"CREATE TABLE table_number_{number} (a, b);" for number in range(400))
    description = database_tool(create(tmp_path / "big.db", f"BEGIN; {tables} COMMIT")).description
    assert len(description) < 4200
    assert "table_number_0, table_number_1, " in description
    assert "PRAGMA table_info" in description


@pytest.mark.parametrize(
    ("sql", "result"),
    [
        ("-- why\nselect * from [sold items] where item like '%update%';", "update kit,731,x'00ff',NULL"),
        ("WITH t AS (SELECT price FROM [sold items]) SELECT * /* all */ FROM t; -- done", "731"),
        ("SELECT sum(value) FROM json_each('[1, 2]')", "3"),
        ("SELECT body FROM notes WHERE notes MATCH 'tea'", "green tea"),
        ("PRAGMA table_info(makers)", "0,id,INTEGER,0,NULL,1"),
        ("SELECT 'a,b', CAST(x'ff' AS TEXT), zeroblob(5000)", '"a,b",\ufffd,"[5,000 bytes]"'),
        ("SELECT id FROM makers", "[No rows.]"),
    ],
)
async def test_it_reads(query, sql, result):
    assert (await query(sql)).splitlines()[1:] == [result]


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("DELETE FROM [sold items]", "read-only"),
        ("WITH t AS (SELECT 1) UPDATE [sold items] SET price = 0 RETURNING *", "read-only"),
        ("CREATE TEMP TABLE t (a)", "read-only"),
        ("PRAGMA writable_schema = 1", "read-only"),
        ("PRAGMA journal_mode = WAL", "read-only"),
        ("VACUUM INTO '{copy}'", "read-only"),
        ("ATTACH '{copy}' AS other", "read-only"),
        ("SELECT load_extension('{copy}')", "not authorized"),
        ("SELECT 1; DROP TABLE makers", "one statement"),
        ("SELECT * FROM absent", "no such table: absent"),
        ("-- nothing", "one SELECT"),
    ],
)
async def test_it_changes_nothing(query, file, sql, reason):
    before, copy = file.read_bytes(), file.with_name("copy.db")
    with pytest.raises(ToolError, match=reason):
        await query(sql.format(copy=copy))
    assert file.read_bytes() == before
    assert not copy.exists()


async def test_a_wrong_column_is_answered_with_the_columns_of_the_tables_that_were_named(query):
    with pytest.raises(ToolError) as raised:
        await query('SELECT cost AS footnotes FROM "Sold Items" AS broken')
    assert str(raised.value).endswith("no such column: cost. sold items has: item, price, photo, maker.")


async def test_it_sees_rows_that_a_live_writer_has_just_added(query, file):
    with closing(sqlite3.connect(file)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; INSERT INTO makers VALUES (7)")
        assert await query("SELECT id FROM makers") == "id\n7"


async def test_rows_and_bytes_are_limited_and_it_says_so(query):
    assert "\n200\n[Cut after 200 rows" in await query(f"{COUNTING} SELECT i FROM n")
    assert (await query(f"{COUNTING} SELECT i FROM n LIMIT 200")).endswith("\n200")
    wide = await query(f"{COUNTING} SELECT hex(zeroblob(50000)) FROM n")
    assert len(wide) < 12_100
    assert "cut from 100,000 characters" in wide
    assert "[Cut after 5 rows" in wide
    with pytest.raises(ToolError, match="memory limit"):
        await query("SELECT hex(zeroblob(400000000))")


@pytest.mark.parametrize(
    "sql",
    [f"{COUNTING} SELECT count(*) FROM n", "SELECT instr(hex(zeroblob(5000000)), hex(zeroblob(2500000)) || '1')"],
    ids=["many steps", "one long function call"],
)
async def test_the_time_limit_ends_the_process(query, monkeypatch, sql):
    monkeypatch.setattr(query_database, "SECONDS", 0.4)
    before = psutil.Process().children()
    with pytest.raises(ToolError, match="time limit"):
        await query(sql)
    assert set(psutil.Process().children()) <= set(before)


async def test_a_batch_starts_few_processes_and_cancelling_ends_them(query, file):
    before = set(psutil.Process().children())
    calls = [asyncio.create_task(query(f"{COUNTING} SELECT count(*) FROM n")) for _ in range(10)]
    while len(started := set(psutil.Process().children()) - before) < _child.PER_CHAT:
        await asyncio.sleep(0.01)
    assert len(started) == _child.PER_CHAT
    assert await _child.in_child("sql.sqlite", chat="another", seconds=10, database=file, sql="SELECT 5 n") == "n\n5"
    assert not any("BOT_DATA_DIR" in process.environ() for process in started)
    for call in calls:
        call.cancel()
    await asyncio.wait(calls)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
async def test_the_bots_own_store_is_never_opened(query, database_tool, file, tmp_path, link):
    store = create(tmp_path / "countersign.db", "CREATE TABLE turns (text)")
    file.unlink()
    getattr(file, link)(store)
    with pytest.raises(ToolError, match="own store"):
        await query("SELECT * FROM turns")
    with pytest.raises(SettingError, match=r"^BOT_SQL_DATABASE: .*own store"):
        database_tool(file)


@pytest.mark.parametrize(
    ("name", "reason"), [("absent.db", "does not exist"), ("a.csv", "not a database"), ("countersign.db", "own store")]
)
def test_a_wrong_setting_stops_start_up(database_tool, tmp_path, name, reason):
    (tmp_path / "a.csv").write_text("a,b\n" * 100)
    with pytest.raises(SettingError, match=f"^BOT_SQL_DATABASE: .*{reason}"):
        database_tool(tmp_path / name)
