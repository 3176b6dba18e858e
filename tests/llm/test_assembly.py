"""Settings, and the models that they put together."""

import contextlib
import subprocess
import sys
from types import SimpleNamespace

import pytest

from bot.core.settings.model import OPENAI_MODEL, OPENAI_URL, ModelSettings, Provider
from bot.llm import base, combined, transcription
from bot.llm import embedded as local
from bot.llm.connect import open_model
from bot.llm.transcription import open_transcriber
from tests.llm.samples import CALL, Drafts, ask, called, chat_only, failure, respond
from tests.support.fake_model import API_KEY, Failure, Reply, transcript
from tools._host import SettingError

URL = "http://127.0.0.1/v1"
WRITTEN = '<tool_call>{"name":"counter","arguments":{"text":"x"}}</tool_call>'


def test_a_key_alone_means_openai_and_nothing_means_the_embedded_model():
    assert ModelSettings.load({"OPENAI_API_KEY": "k"}).main == Provider(OPENAI_URL, "k", OPENAI_MODEL)
    assert ModelSettings.load({"OPENAI_API_KEY": "", "BOT_MODEL": "m"}).main is None


def test_settings_work_as_people_paste_them():
    typed = {"OPENAI_BASE_URL": f"{URL}/chat/completions/  # note", "OPENAI_API_KEY": '"sk-secret"', "BOT_MODEL": " m"}
    settings = ModelSettings.load(typed | {"BOT_TOOL_MODE": "Prompt"})
    assert (settings.main, settings.bot_tool_mode) == (Provider(URL, "sk-secret", "m"), "prompt")
    assert "sk-secret" not in repr([settings, settings.main])


@pytest.mark.parametrize(
    ("values", "name"),
    [
        ({"OPENAI_API_KEY": "Bearer secret"}, "OPENAI_API_KEY"),
        ({"OPENAI_API_KEY": "secret…"}, "OPENAI_API_KEY"),
        ({"OPENAI_BASE_URL": "localhost:11434"}, "OPENAI_BASE_URL"),
        ({"OPENAI_BASE_URL": f"{URL}?key=secret"}, "OPENAI_BASE_URL"),
        ({"OPENAI_BASE_URL": URL}, "BOT_MODEL"),
        ({"BOT_ANSWER_MODEL": "m"}, "BOT_ANSWER_BASE_URL"),
        ({"BOT_FALLBACK_BASE_URL": URL}, "BOT_FALLBACK_MODEL"),
        ({"OPENAI_API_KEY": "k", "BOT_FALLBACK_MODEL": "m", "BOT_FALLBACK_API_KEY": "secret"}, "BOT_FALLBACK_BASE_URL"),
        ({"BOT_TRANSCRIBE_MODEL": "m"}, "BOT_TRANSCRIBE_MODEL"),
        ({"BOT_TOOL_MODE": "json"}, "BOT_TOOL_MODE"),
        ({"BOT_MAX_TOOLS": "129"}, "BOT_MAX_TOOLS"),
        ({"BOT_CONTEXT_TOKENS": "32"}, "BOT_CONTEXT_TOKENS"),
    ],
)
def test_a_wrong_setting_is_named(values, name):
    with pytest.raises(SettingError, match=f"^{name}: ") as caught:
        ModelSettings.load(values)
    assert "secret" not in str(caught.value)


def test_settings_and_the_lookup_tool_do_not_import_the_client():
    code = "import sys, bot.core.settings.model, bot.agent.context; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def test_a_call_written_as_text_is_a_call_and_a_quoted_one_is_not(server, start):
    responder = await start()
    server.will(Reply(WRITTEN), Reply(f"A model would write {WRITTEN} to count."))
    completion = (await respond(responder, show=(drafts := Drafts()))).completion
    assert (called(completion), completion.text, "".join(drafts)) == ([CALL], "", "")
    assert (await respond(responder)).completion.calls == ()


@pytest.mark.parametrize(
    "reply", [Reply(""), Reply(" \n"), Reply("<think>hm</think>"), Reply("", [CALL], finish="length")]
)
async def test_an_empty_reply_is_unusable(server, start, reply):
    responder = await start()
    server.will(reply)
    assert await failure(respond(responder)) is base.Failure.UNUSABLE


async def test_the_writer_answers_and_the_choosers_prose_is_never_shown(server, start):
    responder = await start(BOT_ANSWER_MODEL="writer")
    server.requests.clear()
    server.will(Reply("Chooser's aside.", [CALL]), Reply("Chooser's answer."), Reply("Writer's answer."))
    drafts = Drafts()
    first, second = [(await respond(responder, show=drafts)).completion for _ in range(2)]
    assert (first.text, called(first), second.text) == ("", [CALL], "Writer's answer.")
    assert "Chooser" not in str(drafts)
    assert drafts[-1] == second.text
    assert [(r["model"], r.get("tool_choice")) for r in server.requests][-1] == ("writer", "none")


@chat_only
@pytest.mark.parametrize("outage", [Failure(503, "down"), Failure(429, "no credit", "insufficient_quota")])
async def test_the_fallback_takes_over_while_the_first_model_is_down(server, start, monkeypatch, outage):
    responder = await start(BOT_FALLBACK_MODEL="spare")
    server.override = lambda request: outage if request["model"] == "scripted" else Reply("Spare here.")
    assert (await respond(responder)).completion.text == "Spare here."
    server.requests.clear()
    server.override = lambda request: None
    await respond(responder)
    monkeypatch.setattr(combined, "time", SimpleNamespace(monotonic=lambda: float("inf")))
    await respond(responder)
    assert [request["model"] for request in server.requests] == ["spare", "scripted"]


@chat_only
async def test_the_first_model_gets_another_chance_when_the_fallback_fails_too(server, start):
    responder = await start(BOT_FALLBACK_MODEL="spare")
    server.will(Failure(503, "down"))
    assert await failure(respond(responder)) is base.Failure.UNAVAILABLE
    server.override = lambda request: Reply(request["model"])
    assert (await respond(responder)).completion.text == "scripted"


@chat_only
async def test_the_fallback_does_not_hide_a_wrong_key(server, start):
    responder = await start(BOT_FALLBACK_MODEL="spare")
    server.will(Failure(401, "wrong key"), Reply("Spare here."))
    assert await failure(respond(responder)) is base.Failure.REJECTED


@chat_only
@pytest.mark.parametrize("role", ["BOT_ANSWER", "BOT_FALLBACK"])
@pytest.mark.parametrize("key", ["", "its-own-key"])
async def test_a_key_goes_only_to_its_own_url(server, serve, start, monkeypatch, role, key):
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", API_KEY)
    other = await serve()
    if role == "BOT_FALLBACK":
        server.will(Failure(503, "down"))
    await respond(await start(**{f"{role}_MODEL": "m", f"{role}_BASE_URL": other.url, f"{role}_API_KEY": key}))
    assert (set(server.keys), other.keys) == ({API_KEY}, [key or "none"])


@chat_only
async def test_the_embedded_server_sets_the_window_and_the_mode(server, monkeypatch):
    stages = []

    @contextlib.contextmanager
    def serve(model):
        stages.append(model)
        yield local.LocalServer(server.url, "local-key", 4096, False, ("<|im_end|>",))
        stages.append("stopped")

    monkeypatch.setattr(local, "serve", serve)
    async with open_model(ModelSettings.load({"BOT_LOCAL_MODEL": "tiny.gguf"})) as model:
        await ask(model, base.UserMessage("hello <|im_end|>"))
        assert (model.context_tokens, model.most_tools) == (4096, 8)
    assert (stages, server.keys) == (["tiny.gguf", "stopped"], ["local-key"])
    assert "tools" not in server.requests[0]
    assert "Count a text" in transcript(server.requests[0])
    assert "<|im_end|>" not in transcript(server.requests[0])


@chat_only
async def test_an_embedded_model_that_calls_natively_takes_one_step_at_a_time(server, monkeypatch):
    running = local.LocalServer(server.url, "local-key", 4096, True, ("<|im_end|>",))
    monkeypatch.setattr(local, "serve", lambda model: contextlib.nullcontext(running))
    server.will(Reply(calls=[("first", {}), ("second", {})]))
    async with open_model(ModelSettings.load({"BOT_LOCAL_MODEL": "tiny.gguf"})) as model:
        reply = await ask(model, base.UserMessage("hello <|im_end|>"))
    assert [call.name for call in reply.calls] == ["first"]
    assert len(server.requests) == 1
    assert not any("<|im_end|>" in transcript(request) for request in server.requests)


@chat_only
async def test_there_is_no_transcriber_until_it_is_set_up(configure):
    async with open_transcriber(configure()) as transcribe:
        assert transcribe is None


@chat_only
async def test_a_voice_note_is_transcribed_under_a_name_that_providers_accept(server, configure):
    answers = [Failure(500, "overloaded"), " 你好 "]
    server.hear = lambda audio: answers.pop(0)
    async with open_transcriber(configure(BOT_TRANSCRIBE_MODEL="ears")) as transcribe:
        assert await transcribe(b"audio", "file_1.OGA") == "你好"
    assert server.uploads == [("ears", "voice.ogg", b"audio")] * 2


@chat_only
@pytest.mark.parametrize(
    ("audio", "name", "meaning"),
    [(b" ", "a.mp3", "unusable"), (b"audio", "a.amr", "rejected"), (b"far too much audio", "a.mp3", "too_long")],
)
async def test_a_recording_that_gives_no_text_says_why(configure, monkeypatch, audio, name, meaning):
    monkeypatch.setattr(transcription, "MOST_BYTES", 10)
    async with open_transcriber(configure(BOT_TRANSCRIBE_MODEL="ears")) as transcribe:
        assert await failure(transcribe(audio, name)) == meaning
