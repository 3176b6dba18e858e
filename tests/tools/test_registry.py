import json
import subprocess
import sys
from pathlib import Path

import pytest

from tools._api.settings import SettingError
from tools._host.registry import load

ROOT = Path(__file__).parents[2]
LOCAL = ["calculator", "read_file", "write_file", "list_files", "delete_file", "run_python"]


def source(name, result="1", decorator="@tool"):
    return f'from tools import tool\n{decorator}\ndef {name}():\n    """Doc."""\n    return {result}\n'


@pytest.fixture
def load_files(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def load_files(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        return load(tmp_path)

    yield load_files
    for name, module in sys.modules.copy().items():
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def test_of_the_local_tools_only_deleting_needs_approval():
    tools = load(None).tools
    assert [name for name in LOCAL if tools[name].approvals] == ["delete_file"]


def test_the_local_tools_add_little_to_each_request():
    tools = load(None).tools
    specs = [{key: getattr(tools[name], key) for key in ("name", "description", "parameters")} for name in LOCAL]
    assert len(json.dumps([{"type": "function", "function": spec} for spec in specs])) < 2050


def test_loading_imports_nothing_heavy():
    code = "import sys, tools._host.registry as r; r.load(None); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    heavy = {"bot", "pydantic_monty", "pypdfium2", "docx", "openpyxl", "chardet", "stripe", "ddgs", "mcp"}
    heavy |= {"aiohttp", "lxml", "psycopg", "trafilatura"}
    assert not (heavy | {"duckdb", "vl_convert"}).intersection(loaded)


async def test_files_import_their_siblings_and_each_runs_once(load_files, use):
    tools = load_files(
        {
            "_shared.py": "runs = []\n" + source("private"),
            "first.py": "from second import second\nimport _shared\n" + source("first", "_shared.runs"),
            "second.py": "import _shared\n_shared.runs.append(1)\n" + source("second"),
            "._first.py": "\0",
            "notes.txt": "not code",
        }
    ).tools
    assert await use(tools["first"]) == "[1]"
    assert "second" in tools
    assert "private" not in tools


@pytest.mark.parametrize("name", ["colorsys.py", "email.py", "tools.py", "my tools.v2.py", "工具.py"])
async def test_a_file_may_have_any_name_and_shadows_nothing(load_files, use, name):
    text = "\ufeffimport colorsys, email\n" + source("mine", "[colorsys.ONE_THIRD > 0, email.__package__]")
    assert await use(load_files({name: text}).tools["mine"]) == '[true, "email"]'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\nif x print(x)", "bad.py, line 2: SyntaxError"),
        ("\n\nimport not_installed", "bad.py, line 3: ModuleNotFoundError"),
        ("import json\njson.loads('')", "bad.py, line 2: JSONDecodeError"),
        ("raise SystemExit('two\\nlines')", "bad.py, line 1: SystemExit: two lines"),
        ("import _broken", "_broken.py, line 2: ZeroDivisionError"),
        (source("mine", decorator="@tool(timeout=0)"), "bad.py, line 2: TypeError: mine: timeout"),
        (source("calculator"), "bad.py, line 2: calculator is the name of a built-in tool"),
        (source("mine") * 2, "bad.py, line 7: .*already has a tool named mine"),
        ("import functools\n" + source("mine", decorator="@functools.cache\n@tool"), "bad.py.*put @tool above"),
    ],
)
def test_a_file_that_does_not_load_is_named_with_its_line(load_files, text, message):
    with pytest.raises(SettingError, match=message) as raised:
        load_files({"bad.py": text, "_broken.py": "\n1 / 0"})
    assert "\n" not in str(raised.value)


def test_a_missing_folder_names_the_setting(tmp_path):
    with pytest.raises(SettingError, match=r"^BOT_TOOLS_DIR: .*absent"):
        load(tmp_path / "absent")


def test_the_package_has_three_public_names_and_no_public_module():
    code = "import tools, tools._host; tools._host.load(None); print(*dir(tools))"
    names = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert [name for name in names if not name.startswith("_")] == ["Context", "ToolError", "tool"]


def test_naming_the_package_as_the_folder_repeats_nothing():
    assert load(ROOT / "tools").tools.keys() == load(None).tools.keys()


def test_a_tool_that_is_off_names_its_setting_and_leaves_its_name_free(load_files, monkeypatch):
    monkeypatch.delenv("SMTP_URL", raising=False)
    assert "SMTP_URL" in load(None).off["send_email"]
    catalogue = load_files({"mail.py": source("send_email")})
    assert "send_email" in catalogue.tools.keys() - catalogue.off.keys()


async def test_a_plug_in_replaces_a_newer_built_in_tool_with_a_warning(load_files, use, caplog):
    assert await use(load_files({"mine.py": source("fetch_url", "'mine'")}).tools["fetch_url"]) == "mine"
    assert "mine.py, line 2: your fetch_url replaces the built-in tool" in caplog.text


def test_two_plug_ins_cannot_share_a_name(load_files):
    with pytest.raises(SettingError, match=r"two.py, line 2: .*one.py, line 2 also has a tool named fetch_url"):
        load_files({"one.py": source("fetch_url"), "two.py": source("fetch_url")})


def examples(page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return "".join(block.partition("```")[0] for block in text.split("```python\n")[1:])


async def test_the_examples_in_the_docs_run(load_files, use):
    files = {"orders.py": examples("how-to/write-a-tool.md"), "counts.py": examples("reference/tool-api.md")}
    tools = load_files(files).tools
    refund, cancel = tools["refund"], tools["cancel_order"]
    assert [refund.approvals({"order": "A-1", "cents": cents}, None) for cents in (1000, 1001)] == [0, 1]
    assert await use(refund, order="A-1", cents=500) == "Refunded 500 cents."
    assert await cancel.preview({"order": "A-1"}, None) == "A-1: 2000 cents can still be refunded."
    assert await use(cancel, order="A-1") == "Refunded 2000 cents."
    await use(tools["write_file"], path="two.txt", content="a\nb\n")
    assert await use(tools["count_files"]) == "1"
