import asyncio
from types import SimpleNamespace

import pytest

from bot.llm.embedded import convert, download
from bot.llm.embedded.download import DEFAULT, FALLBACK
from bot.llm.embedded.header import read_header
from tools._host import SettingError


async def obtain(model):
    return await asyncio.to_thread(download.obtain, model)


async def test_the_default_is_fetched_at_q4_k_m_after_its_size_is_stated(hub, capsys):
    hub.repositories[DEFAULT] = {"m-Q2_K.gguf": b"2", "m-Q4_K_M.gguf": b"4" * 300_000, "mmproj-Q4_K_M.gguf": b"p"}
    assert (await obtain(None)).read_bytes() == b"4" * 300_000
    assert hub.downloads == ["m-Q4_K_M.gguf"]
    said = capsys.readouterr()
    assert said.err.startswith(f"Downloading {DEFAULT} (0.3 MB)")
    assert "about 2.5 GB of memory" in said.err
    assert said.out == ""


async def test_nothing_large_is_fetched_if_the_disk_cannot_hold_it_and_its_conversion(hub, tiny, monkeypatch):
    hub.repositories[FALLBACK] = files = tiny.files()
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=len(files["model.safetensors"]) + 1))
    with pytest.raises(SettingError, match=r"^BOT_LOCAL_MODEL: the model needs .* is free; make room"):
        await obtain(None)
    assert "model.safetensors" not in hub.downloads


async def test_whoever_has_the_fallback_is_not_made_to_download_another(hub, tiny, capsys):
    hub.repositories = {DEFAULT: {"m.gguf": b"q"}, FALLBACK: tiny.files()}
    file = await obtain(FALLBACK)
    hub.requests.clear()
    assert file == await obtain(None) == download.on_disk(None)
    assert hub.requests == []
    assert f"Using {FALLBACK}" in capsys.readouterr().err


async def test_another_model_on_disk_is_used_only_where_it_is_named(hub, tiny):
    other = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    hub.repositories[other] = tiny.files()
    file = await obtain(other)
    assert (download.on_disk(other), download.on_disk(None)) == (file, None)


async def test_every_part_of_a_split_model_is_fetched(hub):
    parts = [f"Q8_0/m-Q8_0-0000{n}-of-00002.gguf" for n in (1, 2)]
    hub.repositories["a/b"] = {parts[1]: b"2", parts[0]: b"1", "m-F16.gguf": b"f"}
    assert (await obtain("https://huggingface.co/a/b")).read_bytes() == b"1"
    assert hub.downloads == parts


async def test_safetensors_are_converted_once_and_then_need_no_network(hub, tiny):
    hub.repositories["a/b"] = tiny.files()
    first, second = await asyncio.gather(obtain("a/b"), obtain("a/b"))
    assert hub.downloads.count("model.safetensors") == 1
    hub.requests.clear()
    assert first == second == await obtain("a/b")
    assert read_header(first).context_tokens == 512
    assert hub.requests == []


async def test_a_model_deleted_from_the_cache_is_fetched_again(hub, tiny):
    hub.repositories["a/b"] = tiny.files()
    (await obtain("a/b")).unlink()
    assert (await obtain("a/b")).exists()


@pytest.mark.parametrize("refused", [DEFAULT, "m.gguf"])
async def test_a_refused_default_gives_way_to_the_fallback_and_says_so(hub, tiny, capsys, refused):
    hub.repositories = {DEFAULT: {"m.gguf": b"q"}, FALLBACK: tiny.files()}
    hub.statuses[refused] = 403
    assert read_header(await obtain(None)).control_tokens == ("<|start|>", "<|end|>")
    assert f"so using the weaker {FALLBACK}" in capsys.readouterr().err


async def test_an_outage_starts_no_second_download(hub, tiny):
    hub.repositories[FALLBACK] = tiny.files()
    hub.statuses[DEFAULT] = 503
    with pytest.raises(SettingError, match=f"could not download {DEFAULT}"):
        await obtain(None)
    assert hub.downloads == []


async def test_an_interrupted_conversion_leaves_nothing_to_load(hub, tiny, tmp_path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError("No space left on device")

    hub.repositories["a/b"] = tiny.files()
    with monkeypatch.context() as patch:
        patch.setattr(convert, "_interleave", fill_the_disk)
        with pytest.raises(SettingError, match="No space left"):
            await obtain("a/b")
    assert list((tmp_path / "assets").rglob("model.*")) == []
    assert read_header(await obtain("a/b")).context_tokens == 512


@pytest.mark.parametrize(
    ("part", "change", "reason"),
    [
        ("config", {"model_type": "bert"}, "Llama-family"),
        ("config", {"rope_scaling": {"rope_type": "yarn"}}, "position encoding"),
        ("tokenizer", {"pre_tokenizer": {"type": "Metaspace"}}, "tokenizer"),
    ],
)
async def test_what_cannot_be_converted_is_refused_before_its_weights_are_fetched(hub, tiny, part, change, reason):
    getattr(tiny, part).update(change)
    hub.repositories["a/b"] = tiny.files()
    with pytest.raises(SettingError, match=f"^BOT_LOCAL_MODEL: .*{reason}"):
        await obtain("a/b")
    assert "model.safetensors" not in hub.downloads


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("models/missing.gguf", "no file"),
        ("qwen3:4b", "no file"),
        ("../up", "no file"),
        ("a/missing", "check the name"),
        ("a/empty", "neither a GGUF"),
    ],
)
async def test_a_wrong_value_gets_one_line_that_names_the_setting(hub, value, reason):
    hub.repositories["a/empty"] = {"README.md": b""}
    with pytest.raises(SettingError, match=rf"\ABOT_LOCAL_MODEL: .*{reason}.*\Z"):
        await obtain(value)
