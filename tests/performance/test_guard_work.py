"""The guard's work in a transaction does not grow with the message times the calls."""

from bot.core.verdicts import Exposure
from bot.policy import guard


def test_a_message_is_folded_once_for_all_the_calls_of_a_reply(monkeypatch):
    fold, folded, message = guard.fold, [], "Überweise an ann@example.com " * 100
    monkeypatch.setattr(guard, "fold", lambda text: folded.append(text) or fold(text))
    for _ in range(32):
        assert guard.unwritten([("to", "ann@example.com")], Exposure(message)) == ()
    assert folded.count(message) == 1
