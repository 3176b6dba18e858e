"""Escalation and expiry among replicas."""

from tests.support.stage import OTHER_USER, USER, pay

POLICY = f"""
roles = {{ cover = ["telegram:{OTHER_USER}"] }}
[[rule]]
name = "payments"
tools = ["ledger_pay"]
approve = 1
escalate = {{ after = "2s", to = "cover" }}
expires = "12s"
"""


async def test_a_request_is_escalated_once_and_expires_once(fleet):
    stage = fleet.stage
    (stage.folder / "policy.toml").write_text(POLICY)
    await fleet.start(2, BOT_POLICY=str(stage.folder / "policy.toml"))
    question = stage.model.question([pay("Ann")])
    stage.telegram.say(USER, question.text)
    await stage.until(lambda: question.answer in stage.shown(USER), "the request to expire", seconds=60)
    await fleet.until_idle()
    events = fleet.rows("SELECT event FROM audit WHERE call <> '' ORDER BY id")
    assert [event for (event,) in events] == ["requested", "escalated", "expired"]
    assert sum("\nRequest " in message.text for message in stage.telegram.seen(OTHER_USER)) == 1
