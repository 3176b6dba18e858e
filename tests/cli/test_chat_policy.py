"""The policy file in the terminal."""

from tests.gate.office import ROLES, Office, refund
from tests.gate.samples import free, limit, rule

CTRL_D = "\x04"


async def test_refusals_and_limits_hold_and_the_user_fills_every_seat(servers, tty, at_terminal):
    rules = rule("huge", 'when = "args.cents > 500"', 'deny = "Too much."') + rule("all", "approve = { finance = 2 }")
    Office(servers).write(rules + limit("one", "max = 1"), ROLES)
    question = servers.model.question([refund("Huge", 900)], [refund("Lamp")], [refund("Desk")])
    async with at_terminal("chat"):
        await tty.answer(">", f"{question.text}\r")
        await tty.answer("Approve? [y/N]", "y\r")
        await tty.sees(question.answer)
        await tty.answer(">", CTRL_D)
    huge, lamp, desk = servers.results(question)
    assert ("Too much." in huge, lamp, 'limit "one"' in desk) == (True, "receiptLamp", True)


async def test_trying_a_file_in_the_terminal_leaves_the_servers_policy_alone(servers, command):
    office = Office(servers)
    await office.open(rule("frozen", 'deny = "Frozen."'))
    office.write(free())
    _, output = await command("chat", typed=f"/reload\n{servers.model.question([refund('Lamp')]).text}")
    assert "receiptLamp" in output
    assert "Frozen." in await office.refund("Desk")
