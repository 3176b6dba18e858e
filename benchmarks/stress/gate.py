"""What requests, policies, APIs and programs can do."""

import asyncio
import json
import signal

from aiohttp import web

from benchmarks.stress.scene import Scene
from tests.support.loopback import hosting
from tests.support.program import Program
from tests.support.stage import ADMIN, USER, pay

_FIRST_MEMBER = 100_000
_RULE = '[[rule]]\nname = "payments"\ntools = ["ledger_pay"]\n'


def _roles(scene: Scene) -> str:
    members = [f"telegram:{_FIRST_MEMBER + number}" for number in range(500 * scene.times)]
    return f"[roles]\nfinance = {json.dumps(members)}\n"


async def cards_for_a_large_role(scene: Scene) -> None:
    """Its first member approves while the cards still go out, so that all are edited or dropped."""
    await scene.start(f"{_roles(scene)}{_RULE}approve = {{ finance = 1 }}")
    async with scene.bystanders():
        question, card = await scene.stage.request(pay("Ann"), "Ann", admin=_FIRST_MEMBER)
        await asyncio.sleep(8)
        await scene.stage.press(_FIRST_MEMBER, card, "approve")
        await scene.sees(USER, question.answer)
        await asyncio.sleep(8)


async def several_cards_for_a_large_role(scene: Scene) -> None:
    """Members of the role say hello too, while their own cards wait. The first few have used up their chat's rate."""
    await scene.start(f"{_roles(scene)}{_RULE}approve = {{ finance = 1 }}")
    async with scene.bystanders():
        scene.stage.telegram.say(USER, scene.stage.model.question([pay(f"Payee{n}") for n in range(5)]).text)
        await scene.sees(_FIRST_MEMBER, "Payee0")
        for member in range(_FIRST_MEMBER + 15, _FIRST_MEMBER + 300, 15):
            await asyncio.sleep(0.5)
            scene.waits.append(await scene.hello(member))


async def escalation_to_a_large_role(scene: Scene) -> None:
    await scene.start(f'{_roles(scene)}{_RULE}approve = 1\nescalate = {{ after = "1s", to = "finance" }}')
    async with scene.bystanders():
        await scene.stage.request(pay("Ann"), "Ann", admin=_FIRST_MEMBER)
        await asyncio.sleep(6)


async def notices_to_a_large_role(scene: Scene) -> None:
    await scene.start(f'{_roles(scene)}{_RULE}approve = 0\nexposed = 0\nnotify = ["finance"]')
    async with scene.bystanders():
        await scene.stage.ask([pay("Ann")])
        await scene.sees(_FIRST_MEMBER, "Ann")
        await asyncio.sleep(6)


def _describe_api(scene: Scene, paths: dict[str, object], url: str) -> None:
    folder = scene.stage.folder
    (folder / "big.json").write_text(json.dumps({"openapi": "3.0.3", "paths": paths}), encoding="utf-8")
    (folder / "apis.toml").write_text(f'[big]\nopenapi = "big.json"\nurl = "{url}"\noperations = ["*"]', "utf-8")
    scene.stage.env["BOT_APIS"] = str(folder / "apis.toml")


async def reload_with_500_tools(scene: Scene) -> None:
    def operation(number: int) -> object:
        parameters = [{"name": name, "in": "query", "schema": {"type": "string"}} for name in ("id", f"f{number}")]
        return {"post": {"operationId": f"op{number}", "parameters": parameters}}

    _describe_api(scene, {f"/op{number}": operation(number) for number in range(500)}, scene.stage.url)
    await scene.start("# No rules yet.")
    rule = '[[rule]]\nname = "r{0}"\ntools = ["big__*"]\nwhen = "args.id == \'x{0}\'"\napprove = 1\n'
    scene.write_policy("".join(map(rule.format, range(8 * scene.times))))
    async with scene.bystanders():
        scene.bot.send_signal(signal.SIGHUP)
        await scene.sees(ADMIN, "SIGHUP")


async def large_rest_answers(scene: Scene) -> None:
    """Both the answers and the number of calls are at their limits."""
    body = json.dumps([{"id": number, "name": "Müller"} for number in range(100_000)])

    async def answer(request: web.Request) -> web.Response:
        return web.json_response(text=body)

    url = await scene.stack.enter_async_context(hosting([web.get("/orders", answer)]))
    page = {"name": "page", "in": "query", "schema": {"type": "integer"}}
    _describe_api(scene, {"/orders": {"get": {"operationId": "orders", "parameters": [page]}}}, url)
    question = scene.stage.model.question([("big__orders", {"page": number}) for number in range(32)])
    await scene.start()
    async with scene.bystanders():
        scene.stage.telegram.say(USER, question.text)
        await scene.sees(USER, question.answer)
    assert sum("Müller" in result for result in scene.stage.results(question)) == 32


async def hooks_at_once(scene: Scene) -> None:
    """Each of many agents asks for twenty commands in a row that a rule permits, as its hook would."""
    program = Program(scene.stage)

    async def agent() -> None:
        for _ in range(20):
            action = {"action": "shell", "arguments": {"command": "git status"}, "reports": False}
            _, request = await program.send("POST", "", action)
            assert request["state"] == "done"

    await scene.start('[[rule]]\nname = "reading"\nactions = ["shell"]\napprove = 0\nexposed = 0')
    async with scene.bystanders():
        await asyncio.gather(*(agent() for _ in range(10 * scene.times)))


CASES = (
    *(cards_for_a_large_role, several_cards_for_a_large_role, escalation_to_a_large_role, notices_to_a_large_role),
    *(reload_with_500_tools, large_rest_answers, hooks_at_once),
)
