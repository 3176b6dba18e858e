"""Groups, topics and threads, and messages that arrive in pieces or more than once."""

from tests.support.fake_model import transcript
from tests.support.fake_slack import BOT_USER, JOINED
from tests.support.fake_telegram import BOT
from tests.support.stage import ADMIN, GROUP, OTHER_USER, SLACK_USER, USER, lookup, pay

MENTION = f"@{BOT['username']}"


def topic(number):
    return {"message_thread_id": number, "is_topic_message": True}


async def test_topics_keep_their_replies_typing_cards_and_history_apart(bot):
    first, second = bot.model.question([lookup("A", 0.5)], [pay("Ann")]), bot.model.question()
    bot.telegram.say(USER, f"{MENTION} {first.text}", GROUP, **topic(11))
    card = await bot.card("Ann", GROUP)
    assert card.thread == 11
    assert {args["message_thread_id"] for method, args in bot.telegram.calls if method == "sendChatAction"} == {11}
    bot.telegram.say(USER, f"{MENTION} {second.text}", GROUP, **topic(22))
    await bot.sees(GROUP, second.answer)
    assert bot.telegram.seen(GROUP)[-1].thread == 22
    assert first.text not in transcript(bot.model.about(second)[0])


async def test_it_ignores_chatter_and_sees_the_speaker_and_the_message_replied_to(bot):
    bot.telegram.say(OTHER_USER, "unrelated chatter", GROUP)
    earlier = bot.telegram.say(OTHER_USER, "the server is down", GROUP)["message"]
    question = bot.model.question()
    bot.telegram.say(USER, f"{MENTION} {question.text}", GROUP, reply_to_message=earlier)
    await bot.sees(GROUP, question.answer)
    (request,) = bot.model.requests
    expected = f"[In reply to User{OTHER_USER}]\n> the server is down\n\nUser{USER}: {question.text}"
    assert transcript(request, "user") == expected

    again = bot.model.question()
    bot.telegram.reply(OTHER_USER, bot.telegram.seen(GROUP)[0], again.text)
    await bot.sees(GROUP, again.answer)


async def test_slack_threads_have_their_own_histories_and_read_chatter_without_answering_it(both):
    first, second, third = (both.model.question() for _ in range(3))
    (root, _) = await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {first.text}", JOINED)
    await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {second.text}", JOINED)
    await both.slack.say(SLACK_USER, "unrelated chatter", JOINED, thread_ts=root["event"]["ts"])
    await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {third.text}", JOINED, thread_ts=root["event"]["ts"])
    await both.sees(JOINED, third.answer)
    history = transcript(both.model.about(third)[0])
    assert first.answer in history
    assert f"{SLACK_USER}: {third.text}" in history
    assert second.text not in history
    assert history.count("> unrelated chatter") == history.count(first.text) == 1
    assert len(both.model.requests) == 3


async def test_a_group_that_becomes_a_supergroup_keeps_its_history_files_and_access(stage):
    old, new = -55, -10055
    await stage.start(BOT_ALLOWED=f"telegram:{old}")
    before = stage.model.question([("write_file", {"path": "a.txt", "content": "plum-42"})], [pay("Ann")])
    stage.telegram.say(USER, f"/ask {before.text}", old)
    await stage.card("Ann", old)
    stage.telegram.migrate(USER, old, new)
    after = stage.model.question([("read_file", {"path": "a.txt"})])
    stage.telegram.say(USER, f"/ask {after.text}", new)
    await stage.sees(new, after.answer)
    assert "plum-42" in stage.results(after)[0]
    assert before.text in transcript(stage.model.about(after)[0])
    await stage.press(ADMIN, await stage.card("Ann"), "approve")
    await stage.sees(new, before.answer)


async def test_a_paste_that_telegram_split_is_one_turn_even_in_a_group(bot):
    question = bot.model.question()
    bot.telegram.say(USER, f"{MENTION} " + "a" * 4070, GROUP)
    bot.telegram.say(OTHER_USER, "someone else", GROUP)
    bot.telegram.say(USER, "b" * 4096, GROUP)
    bot.telegram.say(USER, question.text, GROUP)
    await bot.sees(GROUP, question.answer)
    (request,) = bot.model.requests
    assert transcript(request, "user") == f"User{USER}: {'a' * 4070}\n{'b' * 4096}\n{question.text}"


async def test_each_message_that_the_pieces_reply_to_is_passed_on_once(bot):
    question = bot.model.question()
    for text, number in (("a" * 4000, 1), ("b" * 4000, 1), (question.text, 2)):
        replied = {"message_id": number, "chat": {"id": USER}, "text": f"original {number}"}
        bot.telegram.say(USER, text, reply_to_message=replied)
    await bot.sees(USER, question.answer)
    assert [transcript(bot.model.requests[0], "user").count(f"original {number}") for number in (1, 2)] == [1, 1]


async def test_a_long_message_with_nothing_after_it_is_still_answered(bot):
    await bot.ask(words="a" * 4000)


async def test_messages_sent_while_the_bot_was_down_are_answered_in_order(stage):
    questions = [stage.model.question() for _ in range(3)]
    for question in questions:
        stage.telegram.say(USER, question.text)
    await stage.start()
    await stage.sees(USER, questions[-1].answer)
    assert stage.shown(USER).split() == [question.answer for question in questions]


async def test_an_update_delivered_again_mid_turn_and_after_a_restart_is_one_turn(bot):
    question = bot.model.question([lookup("A", 0.5)])
    update = bot.telegram.say(USER, question.text)
    await bot.until(bot.ledger)
    bot.telegram.push({"message": update["message"]})
    await bot.sees(USER, question.answer)
    await bot.ask()
    await bot.restart()
    bot.telegram.push({"message": update["message"]})
    last = await bot.ask()
    assert transcript(bot.model.about(last)[0], "user").count(question.text) == 1
    assert bot.shown(USER).count(question.answer) == 1


async def test_one_slack_mention_in_three_events_is_acknowledged_during_one_turn(both):
    question = both.model.question([pay("Ann")])
    payloads = await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {question.text}", JOINED)
    await both.slack.deliver(payloads[-1], attempt=1)
    await both.until(lambda: len(both.slack.acked) == 3)
    await both.press(ADMIN, await both.card("Ann"), "approve")
    await both.sees(JOINED, question.answer)
    assert len(both.model.requests) == 2


async def test_equal_ids_on_two_platforms_share_nothing(stage):
    stage.add_slack()
    await stage.start(BOT_ALLOWED=f"telegram:{USER},slack:*")
    await stage.call("write_file", path="memory.txt", content="plum-42")
    question = stage.model.question([("read_file", {"path": "memory.txt"}), ("list_files", {})])
    await stage.slack.command(str(USER), question.text, str(USER))
    await stage.sees(str(USER), question.answer)
    assert "plum-42" not in str(stage.model.about(question))


async def test_a_slack_threads_root_is_passed_on_once_with_its_file(both):
    first, second = both.model.question([("read_file", {"path": "log.txt"})]), both.model.question()
    (root,) = await both.slack.say("UOTHER", "it crashed", JOINED, files=[both.slack.file("log.txt", b"disk full")])
    for text in (first.text, "reset", second.text):
        await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {text}", JOINED, thread_ts=root["event"]["ts"])
        await both.sees(JOINED, first.answer)
    await both.sees(JOINED, second.answer)
    assert "> it crashed" in transcript(both.model.about(first)[0])
    assert "disk full" in both.results(first)[0]
    assert transcript(both.model.about(second)[0], "user") == f"{SLACK_USER}: {second.text}"


async def test_a_reply_to_a_file_on_telegram_brings_the_file(bot):
    document = bot.telegram.store(b"disk full") | {"file_name": "log.txt"}
    earlier = bot.telegram.say(OTHER_USER, None, GROUP, document=document)["message"]
    question = bot.model.question([("read_file", {"path": "log.txt"})])
    bot.telegram.say(USER, f"{MENTION} {question.text}", GROUP, reply_to_message=earlier)
    await bot.sees(GROUP, question.answer)
    assert "disk full" in bot.results(question)[0]


async def test_a_stranger_in_a_group_is_refused_once_and_other_bots_commands_not_at_all(bot):
    question = bot.model.question()
    bot.telegram.say(998, "/roll", GROUP)
    for _ in range(3):
        bot.telegram.say(999, "/ask hello", GROUP)
    bot.telegram.say(USER, f"/ask {question.text}", GROUP)
    await bot.sees(GROUP, question.answer)
    assert len(bot.telegram.seen(GROUP)) == 2
