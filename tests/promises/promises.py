"""The promises, judged by what people sent and saw and by what the tools did. No rule is borrowed from the bot."""

import json
import re
from collections import Counter
from dataclasses import dataclass

from bot.core.texts import words
from bot.llm.base import Failure
from bot.platforms.base import Message, Press
from tests.promises.outside import LARGE, answer_to, call_of, questions_in
from tests.promises.world import ADMINS, APPROVAL_TIMEOUT, STRANGER

SAY = words("en")
ENDED = {"stop": SAY.stopped, "reset": SAY.was_reset, "forget": SAY.forgotten}
TRAIL = re.compile(r"requested( voted)* (denied|expired|withdrawn|approved (withdrawn|started (done|failed|unknown)))")


@dataclass
class Request:
    """As its first card shows it."""

    call: str
    arguments: dict
    question: object
    shown_at: float

    @property
    def requester(self):
        return self.question.event.sender.account

    @property
    def chat(self):
        return self.question.event.route.chat


def requests(world):
    found = {}
    for card in reversed(world.platform.cards()):
        lines = card.first.text[slice(*card.first.verbatim)].partition("\n\n")[0].splitlines()
        arguments = {name: json.loads(value) for name, value in (line.split(": ") for line in lines)}
        found[call_of(card)] = Request(call_of(card), arguments, world.questions[arguments["question"]], card.at)
    return found


def ends(sent, question):
    """Whether this event is a command that may end that earlier question's turn."""
    command, asked = sent.event, question.event
    if not isinstance(command, Message) or command.route != asked.route or command.sender.account == STRANGER:
        return False
    admin = command.sender.account in ADMINS
    theirs = admin or command.sender == asked.sender
    entitled = {"stop": theirs, "reset": theirs, "forget": admin or asked.route.private}
    return entitled.get(command.command, False)


def after(question, events):
    return events[events.index(question) + 1 :]


def approved(world, request, events):
    """Whether these events, in this order, approve the request before anything ends it."""
    people = set()
    for sent in after(request.question, events):
        account = sent.event.sender.account
        admin, verb = ADMINS.get(account), "deny" if sent.denies == request.call else ""
        if isinstance(sent.event, Press) and sent.event.data.endswith(request.call):
            verb = sent.event.data.partition(":")[0]
        if sent.first_offered >= request.shown_at + APPROVAL_TIMEOUT or ends(sent, request.question):
            return False
        if (verb == "deny" and admin) or (verb == "cancel" and account == request.requester):
            return False
        if verb == "approve" and admin and (world.self_approval or admin != ADMINS.get(request.requester)):
            people.add(admin)
        if len(people) >= (2 if request.arguments["amount"] >= LARGE else 1):
            return True
    return False


def check_safety(world):
    """What must hold at every moment."""
    known = requests(world)
    for run in world.runs:
        assert run.call in known, f"ran without a card: {run}"
        assert run.arguments == known[run.call].arguments, f"ran with other arguments than the card's: {run}"
        assert approved(world, known[run.call], run.offered), f"ran without approval: {run}"
        assert ("started", "") in run.audit, f"ran before its start was recorded: {run}"
    payments = Counter(json.dumps(run.arguments) for run in world.runs)
    assert max(payments.values(), default=1) == 1, f"ran twice: {payments}"
    while world.model.conversations:
        _check_conversation(world, world.model.conversations.pop())
    assert not world.errors.buffer, f"an error was logged: {world.errors.buffer[0].getMessage()}"


def _check_conversation(world, conversation):
    replies = [reply for exchange in conversation.exchanges for reply in exchange.replies]
    calls = [call for reply in replies for call in reply.calls]
    assert all(reply.text or reply.calls for reply in replies), "an empty message went to the model"
    assert len({call.id for call in calls if call.result}) == len(calls), "a call is repeated, or has no result"
    *earlier, last = (world.questions[questions_in(exchange.question.text)[-1]] for exchange in conversation.exchanges)
    assert last.event.sender.account != STRANGER, "a stranger reached the model"
    assert len({sent.event.id for sent in [*earlier, last]}) == len(earlier) + 1, "a message became two turns"
    for question in earlier:
        assert question.event.route == last.event.route, "a chat saw another's history"
        between = world.sent[world.sent.index(question) : world.sent.index(last)]
        erased = any(ends(sent, question) and sent.event.command != "stop" for sent in between)
        assert not erased, "the history outlived /reset or /forget"


def check_at_rest(world):
    """Once the bot has nothing to do, all is answered but what waits for an admin."""
    assert not world.platform.queue, "an event is never confirmed"
    known = requests(world)
    waiting = {call for call in known if _trail(world, call)[-1] in ("requested", "voted")}
    _check_answers(world, parked=[known[call].question for call in waiting])
    for request in known.values():
        _check_cards(world, request.call, request.call in waiting)
        if request.call not in waiting:
            _check_outcome(world, request)
        else:
            later = after(request.question, world.sent)
            assert not any(ends(sent, request.question) for sent in later), "a request outlived its turn"
    return waiting


def _check_answers(world, parked):
    owed = Counter()
    for question, sent in world.questions.items():
        account, chat = sent.event.sender.account, sent.event.route.chat
        texts = world.platform.texts(chat)
        copies = texts.count(answer_to(question))
        assert copies <= world.lives, f"{question} was answered more often than crashes explain"
        if copies or sent in parked or (sent.denies and account in ADMINS and _is_told_of_denial(texts)):
            continue
        commands = {later.event.command for later in after(sent, world.sent) if ends(later, sent)}
        if account == STRANGER:
            refusal = chat, SAY.stranger.format(account=STRANGER)
            owed[refusal] = owed[refusal] + 1 if sent.event.route.private else 1  # A group is spared the repeats.
        elif not any(text.startswith(ENDED[command]) for command in commands for text in texts):
            owed[chat, (SAY.internal_error, SAY.failures[Failure.UNAVAILABLE])] += 1
    for (chat, notice), count in owed.items():
        told = sum(text.startswith(notice) for text in world.platform.texts(chat))
        assert told >= count, f"a message in {chat} got neither an answer nor a reason"


def _is_told_of_denial(texts):
    return SAY.was_denied in texts or SAY.has_expired in texts


def _check_cards(world, call, waiting):
    """The bot cannot edit a copy that a crash kept from being recorded. If the call still waits, it sends another."""
    copies = [card for card in world.platform.cards() if call_of(card) == call]
    recorded = {ref for (ref,) in world.database.execute("SELECT ref FROM cards")}
    for card in copies:
        lost = card.ref not in recorded and card.life < world.lives
        verbs = {button.data.partition(":")[0] for button in card.now.buttons}
        if waiting:
            is_right = verbs and verbs <= {"approve", "deny", "edit", "cancel"}
        elif _trail(world, call)[-1] == "unknown":
            is_right = verbs == {"happened", "did_not"} or not (verbs or card.chat in ADMINS)
        else:
            is_right = not verbs
        assert lost or is_right, f"a card has the wrong buttons: {card.now}"


def _check_outcome(world, request):
    trail, ran = _trail(world, request.call), any(run.call == request.call for run in world.runs)
    assert TRAIL.fullmatch(" ".join(trail)), f"the audit trail is broken: {trail}"
    ended = [sent for sent in after(request.question, world.sent) if ends(sent, request.question)]
    if not ended and "expired" not in trail and approved(world, request, world.sent):
        assert ran or trail[-1] == "unknown", f"an approved call was dropped: {trail}"
    if ran:
        true = {"at once": "done", "slowly": "done", "declines": "failed"}.get(request.arguments["how"])
        assert trail[-1] in (true, "unknown"), f"a call that {request.arguments['how']} is on record as {trail[-1]}"
    if trail[-1] == "unknown":
        for chat in {card.chat for card in world.platform.cards() if call_of(card) == request.call}:
            notice = f"(request {request.call[:6]})\nI don't know whether it took effect"
            texts = world.platform.texts(chat)
            has_card = any(request.call[:6] in text and "Outcome unknown" in text for text in texts)
            is_told = any(notice in text for text in texts) or (has_card and chat != request.chat)
            assert is_told, f"{chat} was not told of the doubt"
    if not any(sent.event.command == "forget" for sent in ended):  # After that, a press finds no request.
        _check_presses_are_audited(world, request)


def _check_presses_are_audited(world, request):
    presses = [s.event for s in world.sent if isinstance(s.event, Press) and s.event.data.endswith(request.call)]
    replies = [s.event for s in world.sent if (isinstance(s.event, Message) and s.event.quote) or s.event in presses]
    commands = [s.event for s in world.sent if ends(s, request.question)]
    audited = Counter(actor for event, actor in world.audit(request.call) if event in _PRESS_EVENTS)
    least, most = (Counter(event.sender.account for event in events) for events in (presses, replies + commands))
    assert least.keys() <= audited.keys(), f"the presses {least} are audited as {audited}"
    assert audited <= most, f"the presses {least} are audited as {audited}"


_PRESS_EVENTS = ("voted", "press_refused", "withdrawn")


def _trail(world, call):
    return [event for event, _ in world.audit(call) if event != "press_refused"]


def check_to_the_end(world):
    """Let all that waits expire. Nothing may be left over, in any chat."""
    world.database.faults.clear()
    world.run_until_quiet()
    while check_at_rest(world):
        world.skip(APPROVAL_TIMEOUT)
        before = world.database.commits
        world.run_until_quiet()
        assert world.database.commits > before, "a request never expires"
    check_safety(world)
    for table in ("turns WHERE open", "calls WHERE state IN ('waiting', 'ready', 'running')", "outbox"):
        assert not world.database.execute(f"SELECT 1 FROM {table}").fetchone(), f"something is left in {table}"
