import pytest

from tests.support.postgres import PASSWORD, query
from tools import ToolError
from tools._api.settings import SettingError
from tools._builtin import query_database

SHOP = """
    CREATE TABLE makers (id serial PRIMARY KEY);
    CREATE SCHEMA sales;
    CREATE TABLE sales."Sold items" (item text, price numeric(6, 2), tags jsonb, maker int REFERENCES makers);
    INSERT INTO sales."Sold items" VALUES ('绿茶, 5%', 7.30, '{"new": true}', NULL);
    CREATE FUNCTION restock() RETURNS int LANGUAGE sql AS 'INSERT INTO makers VALUES (9) RETURNING id';
"""


@pytest.fixture
def shop(postgres):
    query(url := postgres.create_database(), SHOP)
    yield url
    postgres.drop_database(url)


async def test_the_model_is_shown_the_schema_and_values_as_postgres_writes_them(shop, database_tool, use, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    found = database_tool(shop.replace(f":{PASSWORD}", ""))
    assert found.description == (
        "Run one PostgreSQL SELECT on the database: makers(id integer); "
        'sales."Sold items"(item text, price numeric(6,2), tags jsonb, maker integer REFERENCES makers)'
    )
    sql = """-- Tea
        SELECT *, 'infinity'::date AS until FROM sales."Sold items" WHERE item LIKE '%5%';"""
    assert await use(found, sql=sql) == 'item,price,tags,maker,until\n"绿茶, 5%",7.30,"{""new"": true}",NULL,infinity'
    assert "[Cut after 200 rows" in await use(found, sql="SELECT generate_series(1, 1000000000)")
    with pytest.raises(ToolError, match=r'^column "idd" does not exist. Perhaps you meant'):
        await use(found, sql="SELECT idd FROM makers")


async def test_nothing_can_be_written(shop, database_tool, use):
    found = database_tool(shop)
    for sql in (
        "INSERT INTO makers VALUES (1)",
        "SELECT 1; COMMIT; INSERT INTO makers VALUES (1)",
        "WITH added AS (INSERT INTO makers VALUES (1) RETURNING id) SELECT * FROM added",
        "SELECT restock()",
        "SELECT nextval('makers_id_seq')",
        "SELECT set_config('transaction_read_only', 'off', true), restock()",
        "COPY makers TO STDOUT",
    ):
        with pytest.raises(ToolError, match=r"read-only|read-write"):
            await use(found, sql=sql)
    assert query(shop, "SELECT * FROM makers") == []


async def test_the_server_stops_a_slow_query(shop, database_tool, use, monkeypatch):
    found = database_tool(shop)
    monkeypatch.setattr(query_database, "SECONDS", 0.5)
    with pytest.raises(ToolError, match=r"time limit of 0\.5 seconds"):
        await use(found, sql="SELECT set_config('statement_timeout', '0', true), pg_sleep(60)")


def test_a_role_sees_only_what_it_may_read_and_a_superuser_is_warned_of(shop, database_tool, caplog):
    query(shop, f"CREATE ROLE clerk LOGIN PASSWORD '{PASSWORD}'; GRANT SELECT ON makers TO clerk")
    assert database_tool(shop.replace("//bot:", "//clerk:")).description.endswith("database: makers(id integer)")
    assert "superuser" not in caplog.text
    database_tool(shop)
    assert "superuser" in caplog.text


def test_the_bots_own_store_is_refused_whatever_leads_to_it(postgres_url, database_tool):
    with pytest.raises(SettingError, match=r"^BOT_SQL_DATABASE: .*the bot's own store"):
        database_tool(f"{postgres_url}?options=-csearch_path%3Delsewhere")


@pytest.mark.parametrize(
    ("password", "message"), [("wrong", "authentication failed"), ("a%wrong", "percent-encode"), ("a@wrong", "%40")]
)
def test_a_wrong_url_is_explained_without_its_password(postgres, database_tool, password, message):
    with pytest.raises(SettingError, match=f"^BOT_SQL_DATABASE: .*{message}") as raised:
        database_tool(postgres.url().replace(PASSWORD, password))
    assert "wrong" not in str(raised.value)
