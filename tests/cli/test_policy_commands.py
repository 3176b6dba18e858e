"""`countersign policy check`, `explain` and `replay`."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support.stage import ADMIN, OTHER_USER, USER, pay
from tools._host import SettingError

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    pytest.param(text, id=f"{page.stem}-{number}")
    for page in sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
    for number, text in enumerate(re.findall(r"```toml\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
    if re.search(r"^\[+(roles|rule|limit|tools\.\w+)\]", text, re.MULTILINE)
]
REFUND = '''
@tool(approval=True)
def refund(order: str, cents: int) -> str:
    """Refund an order."""

@tool(approval=True)
def shop__createRefund(order: str, cents: int) -> str:
    """The same, under the name that the tutorial's API gives it."""
'''
ROLES = '[roles]\nsupport = ["telegram:101+slack:U7"]\nfinance = ["telegram:2", "telegram:3"]\n'


def entry(kind, name, *lines):
    return "\n".join([f"[[{kind}]]", f'name = "{name}"', 'tools = ["ledger_pay"]', *lines, ""])


SMALL = entry("rule", "small", 'by = "support"', 'when = "args.amount <= 5000"', "approve = 0", "exposed = 1")
LARGE = entry("rule", "large", 'by = "support"', "approve = { finance = 1 }")
FREE = entry("rule", "free", "approve = 0", "exposed = 0")
DAILY = entry("limit", "daily", 'sum = "args.amount"', "max = 9000", 'per = "user"', 'window = "24h"')
PAYEE = '[tools.ledger_pay]\ndestinations = ["payee"]\n'


@pytest.fixture
def write(servers):
    def write(text, name="draft.toml"):
        (servers.folder / name).write_text(text, encoding="utf-8")
        return str(servers.folder / name)

    return write


@pytest.fixture
def explain(command):
    async def explain(*flags, account=f"telegram:{USER}", amount=4200):
        call = json.dumps({"payee": "Ann", "amount": amount})
        return (await command("policy", "explain", "--as", account, "ledger_pay", call, *flags))[1].splitlines()

    return explain


@pytest.fixture
def replay(command, write):
    async def replay(draft):
        """The payee of each call that would change, with its new verdict."""
        _, output = await command("policy", "replay", write(draft))
        return dict(re.findall(r'"payee": "(\w+)".*\n  was: .*\n  now: (.*)', output))

    return replay


@pytest.mark.parametrize("example", EXAMPLES)
async def test_every_policy_in_the_manual_is_valid(servers, command, write, example):
    servers.add_tools(REFUND)
    servers.add_slack()
    servers.env |= {"STRIPE_API_KEY": "sk_test_unused", "STRIPE_API_URL": servers.url}
    assert "The policy is valid." in (await command("policy", "check", write(example)))[1]


async def test_the_manual_s_explanation_is_what_the_command_prints(servers, command, write):
    page = (ROOT / "docs/how-to/write-a-policy.md").read_text(encoding="utf-8")
    write(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1], "policy.toml")
    typed, printed = re.search(r"```console\n\$ countersign (.*?)\n(.*?)```", page, re.DOTALL).groups()
    servers.env |= {"STRIPE_API_KEY": "sk_test_unused", "STRIPE_API_URL": servers.url}
    assert await command(*shlex.split(typed)) == (0, printed)


async def test_check_says_who_can_do_what_with_no_token_model_or_store(servers, command, write):
    servers.env |= {"TELEGRAM_BOT_TOKEN": "", "OPENAI_BASE_URL": "", "OPENAI_API_KEY": "", "BOT_MODEL": ""}
    servers.env["BOT_POLICY"] = write("broken [", "policy.toml")
    status, output = await command("policy", "check", write(ROLES + SMALL + LARGE + PAYEE))
    assert status == 0
    assert "  support: slack:U7+telegram:101\n" in output
    assert output.split("\n\n")[1].splitlines() == [
        "ledger_pay",
        '  rule "small": for support, when args.amount <= 5000: needs no approval.',
        "      After outside text, unless the requester typed its payee, it needs 1 of admin.",
        '  rule "large": for support: needs 1 of finance.',
        "  Any other call is refused.",
    ]
    assert 'Warning: rule "small" lets ledger_pay run without a card' in output
    assert not (servers.folder / "data").exists()


async def test_check_names_the_file_and_the_entry_even_with_no_admins(servers, command, write):
    servers.env |= {"TELEGRAM_BOT_TOKEN": "", "BOT_ADMINS": ""}
    with pytest.raises(SettingError, match=r'^\S+draft.toml: rule "large": it needs 3 of finance'):
        await command("policy", "check", write(ROLES + LARGE.replace("finance = 1", "finance = 3")))
    with pytest.raises(SettingError, match=r"^BOT_POLICY: it is not set"):
        await command("policy", "check")


async def test_a_rule_and_a_limit_that_need_too_many_together_are_warned_of(command, write, explain):
    draft = write(ROLES + LARGE + DAILY + "approve = { finance = 2 }")
    assert 'Warning: past limit "daily", a call under rule "large"' in (await command("policy", "check", draft))[1]
    assert (await explain("--file", draft, amount=9001))[-1] == "That is too few, so the call would fail"


async def test_explain_follows_the_rules_and_the_guard(servers, explain, write):
    servers.env["BOT_POLICY"] = write(ROLES + SMALL + LARGE + PAYEE)
    assert (await explain())[0] == (await explain("--typed", "Pay ann"))[0] == "Verdict: runs with no approval"
    assert {"Verdict: needs 1 of admin", "The requester did not type its payee: Ann"} < {*await explain("--exposed")}
    assert 'rule "large" does not match: it is for support' in await explain(account=f"telegram:{OTHER_USER}")
    assert (await explain(account="telegram:999"))[0] == "Verdict: refused: telegram:999 may not use the bot"
    assert (await explain("--action", account="api:deploy"))[0].startswith("Verdict: needs 1 of admin")
    assert "gives ledger_pay to api:deploy" in (await explain(account="api:deploy"))[0]
    with pytest.raises(SettingError, match=r"would fail before the policy is asked.*amount"):
        await explain(amount="much")
    assert not (servers.folder / "data").exists()


async def test_beside_a_running_bot_explain_sees_its_totals_and_nothing_is_stored(stage, explain, write, replay, sql):
    await stage.start(BOT_POLICY=write(FREE + DAILY, "policy.toml"))
    await stage.ask([pay("Ann", amount=5000)])
    before = await sql("SELECT * FROM audit"), await sql("SELECT * FROM policy"), await sql("SELECT id FROM calls")
    assert 'limit "daily": 4000 more makes the total for telegram:101 9000, within 9000 in 24h' in await explain(
        amount=4000
    )
    assert (await explain())[0].startswith('Verdict: refused: limit "daily"')
    assert (await explain("--file", write(FREE)))[0] == "Verdict: runs with no approval"
    assert await replay(ROLES + LARGE) == {"Ann": 'needs 1 of finance (rule "large")'}
    after = await sql("SELECT * FROM audit"), await sql("SELECT * FROM policy"), await sql("SELECT id FROM calls")
    assert after == before


async def test_replay_builds_the_totals_in_order(servers, replay, write):
    carded = entry("rule", "carded", "when = \"args.memo != ''\"", "approve = 1")
    await servers.start(BOT_POLICY=write(carded + FREE, "policy.toml"))
    question, card = await servers.request(pay("Denied", memo="x"), "Denied")
    await servers.ask([pay("Ann")], [pay("Early")])
    await servers.press(ADMIN, card, "deny")
    await servers.sees(USER, question.answer)
    await servers.ask([pay("Bob")], [pay("Late")])
    await servers.ask([pay("Other")], user=OTHER_USER)
    servers.time_ahead = 25 * 3600
    await servers.ask([pay("Tomorrow")])
    assert await replay((carded + FREE).replace('"free"', '"renamed"')) == {}
    assert [*await replay(carded + FREE + DAILY)] == ["Early", "Late"]


async def test_replay_keeps_grants_and_what_was_typed(servers, replay, write):
    granting = entry("rule", "granting", "approve = 1", 'grant = "1h"')
    await servers.start(BOT_POLICY=write(granting + PAYEE, "policy.toml"))
    question, card = await servers.request(pay("Ann"), "Ann")
    await servers.press(ADMIN, card, "allow for")
    await servers.sees(USER, question.answer)
    await servers.ask([pay("Bob", memo="rent")], words="for Bob")
    await servers.request(pay("Cy"), "Cy")
    assert await replay(granting + PAYEE) == {}
    assert [*await replay(granting + PAYEE.replace('"payee"', '"payee", "memo"'))] == ["Bob"]
    assert [*await replay(granting.replace('grant = "1h"', "") + PAYEE)] == ["Bob"]


async def test_replay_reads_a_release_s_entries_and_says_what_it_left_out(servers, command, replay, write, sql):
    for tool in ("ledger_pay", "gone"):
        values = tool, tool, json.dumps({"arguments": {"payee": "Ann", "amount": 1}, "needed": 1})
        columns = "at, event, actor, requester, chat, tool, call, detail"
        await sql(f"INSERT INTO audit ({columns}) VALUES (1, 'requested', '', 'telegram:101', '', ?, ?, ?)", *values)
    assert await replay(DAILY) == {}
    assert await replay(ROLES + SMALL) == {"Ann": 'needs 1 of admin (rule "small")'}
    assert "Calls of gone were left out" in (await command("policy", "replay", write(DAILY)))[1]
