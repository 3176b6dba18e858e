import asyncio
import json

import pytest

from benchmarks import bfcl
from benchmarks.bfcl_cases import load
from bot.llm.base import ProposedCall
from tests.prompted.samples import written
from tests.support.fake_model import API_KEY, Reply, transcript

FUNCTION = {
    "name": "post.send",
    "description": "Send a parcel.",
    "parameters": {
        "type": "dict",
        "properties": {"town": {"type": "string"}, "kilos": {"type": "float"}},
        "required": ["town"],
    },
}
TO_YORK = {"post.send": {"town": ["New York", ""], "kilos": [1.0, ""], "box": ["", {"sides": [[1, 2]]}]}}
TO_ROME = {"post.send": {"town": ["Rome"]}}


def save(tmp_path, *cases):
    rows = (
        {
            "id": words,
            "category": kind,
            "question": [[{"role": "user", "content": words}]],
            "function": [FUNCTION],
            "ground_truth": truth,
        }
        for kind, words, truth in cases
    )
    (file := tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return file


@pytest.mark.parametrize(
    ("arguments", "right"),
    [
        ({"town": "new-york"}, True),
        ({"town": "New York", "kilos": 1, "box": {"sides": [1, 2]}}, True),
        ({"town": "New York", "box": {"sides": [2, 1]}}, False),
        ({"town": "New York", "kilos": True}, False),
        ({"town": "New York", "kilos": "1"}, False),
        ({"town": "New York", "fast": True}, False),
        ({"town": "York"}, False),
        ({}, False),
    ],
)
def test_calls_are_scored_one_to_one_in_any_order(tmp_path, arguments, right):
    (case,) = load(save(tmp_path, ("parallel", "Send two", [TO_YORK, TO_ROME])))
    rome, york = (ProposedCall("post_send", json.dumps(each)) for each in ({"town": "Rome"}, arguments))
    assert case.is_right([rome, york]) is right
    assert not case.is_right([rome, rome])
    assert not case.is_right([york])


@pytest.mark.parametrize("way", bfcl.WAYS)
async def test_each_way_prints_its_score_by_category_and_then_the_total(server, tmp_path, monkeypatch, capsys, way):
    def always_send(request):
        assert ("tools" in request) == (way in ("ours", "native"))
        assert ("JSON block" in transcript(request)) == (way == "plain")
        return (
            Reply(calls=[("post_send", {"town": "Rome"})])
            if "tools" in request
            else Reply(written("post_send", town="Rome"))
        )

    server.override = always_send
    for name, value in {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": API_KEY, "BOT_MODEL": "scripted"}.items():
        monkeypatch.setenv(name, value)
    file = save(tmp_path, ("simple", "To Rome", [TO_ROME]), ("irrelevance", "Hi", []), ("simple", "Unused", []))
    await asyncio.to_thread(bfcl.main, [str(file), "--limit", "2", "--way", way])
    assert " ".join(capsys.readouterr().out.split()) == "simple 1 of 1 100% irrelevance 0 of 1 0% 1/2"
