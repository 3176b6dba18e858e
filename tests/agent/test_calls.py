"""Running calls, and what the model is told when they go wrong."""

from bot.core.settings.process import ProcessSettings
from bot.store import chats
from bot.store.connect import open_store
from bot.store.history import HistoryReader
from tests.support.fake_model import API_KEY
from tests.support.stage import ADMIN, OTHER_USER, USER, lookup, pay

FLAKY = """
import asyncio

tries = {}

def fail(how, key, times):
    tries[key] = tries.get(key, 0) + 1
    if tries[key] > times:
        return f"worked at try {tries[key]}"
    if how == "wrapped":
        raise RuntimeError(f"try {tries[key]}") from ConnectionResetError()
    errors = {"passing": ConnectionError, "lasting": ValueError, "refused": ToolError, "exit": SystemExit}
    raise errors[how](f"try {tries[key]}")

@tool(repeatable=True)
def read(how: str, times: int, context: Context) -> str:
    "Read."
    return fail(how, context.call_id, times)

@tool
def write(how: str, times: int, context: Context) -> str:
    "Write."
    return fail(how, context.call_id, times)

@tool(approval=True, repeatable=True)
def guarded(how: str, times: int, context: Context) -> str:
    "Write with care."
    return fail(how, context.call_id, times)

@tool(timeout=0.1, repeatable=True)
async def hang() -> str:
    "Hang."
    await asyncio.sleep(60)

@tool
async def cancel_itself() -> str:
    "Misbehave."
    raise asyncio.CancelledError

@tool
def whoami(context: Context) -> dict:
    "Say who asks."
    return {"user": context.user, "chat": context.chat, "folder": context.folder.is_dir()}
"""


async def test_a_batch_runs_side_by_side_and_blocking_tools_starve_no_other_chat(bot):
    for user in (USER, ADMIN):
        bot.telegram.say(user, bot.model.question([lookup(f"K{number}", 25) for number in range(32)]).text)
    await bot.until(lambda: len(bot.ledger("began")) == 64)
    assert await bot.call("slow_lookup", user=OTHER_USER, key="Quick") == "receiptQuick"
    assert bot.ledger("ended") == ["ended Quick"]


async def test_a_bad_call_is_explained_and_never_reaches_an_admin(bot):
    expected = [
        (("ledger_pey", {}), "no tool named 'ledger_pey'. Similar names: ledger_pay"),
        (("ledger_pay", '{"payee": "Ann", "amount": 42'), "not valid JSON"),
        (("ledger_pay", '{"payee": "Ann", "amount": NaN}'), "not valid JSON"),
        (("ledger_pay", '{"payee": "\\ud83d", "amount": 1}'), "not valid JSON"),
        (("ledger_pay", '{"payee": "Ann", "amount": 1, "seconds": 1e999}'), "not finite"),
        (("ledger_pay", {"payee": API_KEY, "amount": 1}), "one of the bot's secrets"),
        (("ledger_pay", "[1]"), "must be a JSON object"),
        (("ledger_pay", {"payee": "Ann"}), "amount"),
        (pay("Ann", amount=1.5), "amount"),
        (pay("Ann", currency="EUR"), "currency"),
    ]
    results = bot.results(await bot.ask([call for call, _ in expected]))
    for result, (_, words) in zip(results, expected, strict=True):
        assert result.startswith("Error: ")
        assert words in result
    assert bot.telegram.seen(ADMIN) == []


async def test_a_reply_may_hold_only_so_many_calls(bot):
    results = bot.results(await bot.ask([("calculator", {"expression": str(number)}) for number in range(34)]))
    assert ["at most 32 calls" in result for result in results] == [False] * 32 + [True]
    assert "the last 2" in results[-1]


async def test_a_huge_result_is_cut_and_says_so(bot):
    result = await bot.call("broken", how="flood")
    assert result.endswith("[Cut: this is the first 16000 of 5000000 characters.]")
    assert len(result) < 16_100


async def test_only_a_repeatable_tool_is_retried_and_only_on_a_passing_error(stage):
    stage.add_tools(FLAKY)
    await stage.start()
    unknown = "The outcome is unknown: "
    expected = [
        ("read", "passing", 2, "worked at try 3"),
        ("read", "wrapped", 1, "worked at try 2"),
        ("read", "passing", 3, "Error: ConnectionError: try 3"),
        ("read", "lasting", 1, "Error: ValueError: try 1"),
        ("read", "refused", 1, "Error: try 1"),
        ("write", "passing", 1, f"{unknown}ConnectionError: try 1"),
        ("write", "exit", 1, unknown),
        ("write", "refused", 1, "Error: try 1"),
    ]
    question = await stage.ask([(name, {"how": how, "times": times}) for name, how, times, _ in expected])
    for result, (*_, start) in zip(stage.results(question), expected, strict=True):
        assert result.startswith(start)


async def test_an_approved_call_is_never_retried_even_if_its_tool_is_repeatable(stage):
    stage.add_tools(FLAKY)
    await stage.start()
    question, card = await stage.request(("guarded", {"how": "passing", "times": 1}), "guarded")
    await stage.press(ADMIN, card, "approve")
    await stage.sees(USER, question.answer)
    assert stage.results(question)[0].startswith("The outcome is unknown: ConnectionError: try 1")


async def test_a_tool_that_hangs_or_cancels_itself_still_gets_a_result(stage):
    stage.add_tools(FLAKY)
    await stage.start()
    hung, cancelled = stage.results(await stage.ask([("hang", {}), ("cancel_itself", {})]))
    assert hung == "Error: it timed out after 0.1 s"
    assert cancelled.startswith("The outcome is unknown")


async def test_a_tool_learns_who_asks_from_its_context(stage):
    stage.add_tools(FLAKY)
    await stage.start()
    assert await stage.call("whoami") == '{"user": "telegram:101", "chat": "telegram:101", "folder": true}'


async def test_a_repeatable_call_is_run_again_after_a_crash_but_three_times_at_most(bot):
    question = bot.model.question([lookup("A", 25)])
    bot.telegram.say(USER, question.text)
    for runs in (1, 2, 3):
        await bot.until(lambda runs=runs: len(bot.ledger()) == runs)
        await bot.restart()
    await bot.sees(USER, question.answer)
    assert bot.results(question) == ["Error: the bot was interrupted while it ran"]
    assert bot.ledger() == ["began A"] * 3


async def test_the_history_tells_a_call_that_was_not_valid_from_one_that_failed_as_it_ran(bot):
    await bot.ask([("set_reminder", {"text": "x", "when": when}) for when in ("soon", "2020-01-01T10:00", "PT1H")])
    reader = HistoryReader(lambda call, state, result, *more: result)
    async with open_store(ProcessSettings.load(bot.env)) as store:
        (turn,) = await store.transact(lambda tx: reader.exchanges(tx, chats.lock(tx, f"telegram:{USER}"), bot.folder))
    ends = [(call.state, call.invalid) for call in turn.replies[0].calls]
    assert ends == [("failed", True), ("failed", False), ("done", False)]
