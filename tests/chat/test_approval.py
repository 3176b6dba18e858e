from tests.support.stage import ADMIN, USER, pay


async def test_an_approval_outlives_a_restart_and_runs_the_stored_call_once(bot):
    question, card = await bot.request(pay("Ann"), "Ann")
    await bot.restart()
    approve = card.button("approve")
    answers = [await bot.press(ADMIN, card, data=approve) for _ in range(2)]
    await bot.sees(USER, question.answer)
    assert answers == ["Your approval is counted.", "This request is already decided."]
    assert bot.ledger() == ["paid Ann 4200"]
