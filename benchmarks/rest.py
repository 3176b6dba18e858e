"""python -m benchmarks.rest [DOCUMENT] [--rounds 5]: what five operations of a large OpenAPI document cost the bot.

Without a document it makes one of 7 MB. The bot is started as a process, with and without BOT_APIS in turn.
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.stage import Stage
from tools._remote.rest.document import Document
from tools._remote.rest.operations import Operations

_RESOURCES = 1320
"""As many as make 7 MB."""


def large_document() -> str:
    """Many small objects, as in real documents: they cost more to parse and to keep than long texts do."""
    paths, schemas = {}, {}
    for number in range(_RESOURCES):
        fields = {
            f"field_{number}_{index}": {"type": "string", "maxLength": 5000, "description": f"No. {index} of {number}."}
            for index in range(30)
        }
        fields["parent"] = {"$ref": f"#/components/schemas/Thing{number // 10}"}
        schemas[f"Thing{number}"] = {"type": "object", "properties": fields}
        content = {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/Thing{number}"}}}}
        paths[f"/things{number}/{{id}}"] = {
            "parameters": [{"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}],
            "post": {"operationId": f"update{number}", "requestBody": content, "responses": {"200": content}},
        }
    return json.dumps({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}}, indent=2)


def five_writes(document: Path) -> list[str]:
    """Their routes, from all over the document."""
    routes = [each.route for each in Operations(Document(document)).all if each.method == "POST"]
    return routes[:: max(1, len(routes) // 5)][:5]


async def start(stage: Stage, apis: str) -> tuple[float, float, float]:
    """Seconds until the bot polls, the seconds of CPU in them, and its megabytes once it has answered a message."""
    stage.env["BOT_APIS"] = apis
    polls = stage.telegram.polls
    began = time.perf_counter()
    process = await stage.spawn(stderr=asyncio.subprocess.DEVNULL)
    try:
        await stage.until(lambda: stage.telegram.polls > polls, "the first poll", seconds=120)
        seconds = time.perf_counter() - began
        bot = psutil.Process(process.pid)
        cpu = sum(bot.cpu_times()[:2])
        await stage.ask()
        return seconds, cpu, bot.memory_info().rss / 1e6
    finally:
        process.terminate()
        await process.wait()


async def main(given: Path | None, rounds: int, folder: Path) -> None:
    document = given or folder / "large.json"
    if not given:
        document.write_text(large_document())
    apis = folder / "apis.toml"
    runs: dict[str, list[tuple[float, float, float]]] = {"": [], str(apis): []}
    async with Stage(folder).serving() as stage:
        keys = {"openapi": str(document), "url": stage.url, "operations": five_writes(document)}
        apis.write_text("[large]\n" + "\n".join(f"{key} = {json.dumps(value)}" for key, value in keys.items()))
        await start(stage, "")  # It makes the store.
        for _ in range(rounds):
            for setting, figures in runs.items():
                figures.append(await start(stage, setting))
    print(f"{document.stat().st_size / 1e6:.1f} MB, medians of {rounds}")
    for index, label in enumerate(("Start-up, s", "CPU of start-up, s", "Memory, MB")):
        without, with_apis = (statistics.median(run[index] for run in figures) for figures in runs.values())
        print(f"{label:<20}{without:8.2f} without{with_apis:8.2f} with{with_apis - without:+8.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("document", type=lambda name: Path(name).resolve(), nargs="?")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(arguments.document, arguments.rounds, Path(scratch)))
