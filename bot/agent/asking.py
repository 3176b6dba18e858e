"""One request to the model: claiming it, making it, and recording the reply with its calls."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from bot.agent import exposure
from bot.agent.activities import Activity
from bot.agent.conversation import WITHDRAW_TOOL, Background, Conversation, Responder, Response
from bot.agent.prompts import system_prompt, tell
from bot.core.folders import chat_folder
from bot.core.outgoing import Answer, notice
from bot.core.records import Call, CallState, Origin, Turn
from bot.core.texts import words
from bot.core.verdicts import Exposure
from bot.gate.gate import Gate
from bot.gate.validation import invalid_call, validate
from bot.llm.base import Failure, Force, Meter, ModelError, ProposedCall
from bot.policy.policy import Policy
from bot.settings.chat import ChatSettings
from bot.store import calls, chats, history, outbox, turns, usage
from bot.store.base import Commit, Outcome, TokensSpent, Transaction
from tools._host import Tool

log = logging.getLogger(__name__)
MOST_ATTEMPTS = 5
"""At one step, so that a turn which kills the process does not do so for ever."""
MOST_CALLS = 32
"""In one reply."""
_LONGEST_ERROR = 1000


@dataclass(frozen=True)
class _Question:
    turn: Turn
    conversation: Conversation
    tools: Sequence[Tool]
    meter: Meter
    policy: Policy
    exposed: bool

    @property
    def rounds(self) -> int:
        return len(self.conversation.exchanges[-1].replies)


@dataclass(frozen=True)
class Asking:
    responder: Responder
    gate: Gate
    settings: ChatSettings
    data_dir: Path
    background: Callable[[Transaction, Turn], Background]
    reader: history.HistoryReader = field(default_factory=partial(history.HistoryReader, tell))

    def claim(self, tx: Transaction, turn: Turn) -> bool:
        """Count an attempt and make this the chat's latest turn. False if the turn had to be ended instead."""
        say = words(turn.sender.language)
        if turn.attempts >= MOST_ATTEMPTS:
            _end(turn, say.internal_error, tx, error=f"one step was cut short {turn.attempts} times")
        elif not turn.erases_files and self._allowance(tx, turn) == 0:
            _end(turn, say.failures[Failure.OVER_BUDGET], tx, error=Failure.OVER_BUDGET)
        else:
            turns.begin_attempt(tx, turn.id, chats.position_for(tx, turn))
            return True
        return False

    def begin(self, tx: Transaction, turn: Turn, unsettled: Sequence[Call]) -> Activity | None:
        if not self.claim(tx, turn):
            return None
        chat = chats.lock(tx, turn.chat)
        exchanges = self.reader.exchanges(tx, chat, chat_folder(self.data_dir, chat.id))
        theirs = self.gate.tools_for(tx, turn.sender.account)
        can_withdraw = any(call.state is CallState.WAITING for call in unsettled)
        tools = tuple(tool for tool in theirs if can_withdraw or tool.name != WITHDRAW_TOOL)
        timezone = chats.timezone(tx, chat) or self.settings.bot_timezone
        background = self.background(tx, turn)
        conversation = Conversation(
            system_prompt(self.settings.bot_system_prompt, turn, timezone, tx.now),
            chat.summary,
            exchanges,
            tools,
            self._may_call(turn, tools, rounds=len(exchanges[-1].replies)),
            chat.id,
            background.text,
            chats.model(tx, chat),
        )
        meter, exposed = Meter(self._allowance(tx, turn)), exposure.is_exposed(tx, self.gate, chat, turn, background)
        question = _Question(turn, conversation, tools, meter, self.gate.policy(tx), exposed)
        # Not set on the activity: that cycle would keep the whole history in memory until the collector ran.
        latest: deque[Callable[[], str]] = deque([str], maxlen=1)
        return Activity(turn.id, turn.id, partial(self._ask, question, latest.append), draft=lambda: latest[0]())

    def _may_call(self, turn: Turn, tools: Sequence[Tool], rounds: int) -> bool | Force:
        # A tool can go away between the command and its turn.
        if rounds == 0 and turn.forced_tool in ("", *(tool.name for tool in tools)):
            return Force(turn.forced_tool or "")
        return rounds < self.settings.bot_max_steps

    def _allowance(self, tx: Transaction, turn: Turn) -> int | None:
        budget = self.settings.bot_daily_tokens
        return budget and max(0, budget - usage.tokens_today(tx, turn.sender.account))

    async def _ask(self, question: _Question, show: Callable[[Callable[[], str]], None]) -> Commit:
        turn = question.turn
        outcome: Commit
        try:
            response = await self.responder.respond(question.conversation, question.meter, show)
            proposals = response.completion.calls if question.conversation.may_call else ()
            outcome = partial(self._record, question, response, await self._validate(question, proposals))
        except ModelError as error:
            log.warning("The model failed: %s", error)
            why = words(turn.sender.language).failures[error.failure]
            outcome = partial(_end, turn, why, error=self.gate.redact(str(error))[:_LONGEST_ERROR])
        except asyncio.CancelledError:
            # Stopped or shut down, which is not the turn's fault. Its tokens were spent all the same.
            outcome = partial(turns.clear_attempts, turn=turn.id)

        def commit(tx: Transaction) -> None:
            usage.add(tx, turn, question.meter.requests)
            tx.facts.append(TokensSpent(question.meter.spent))
            outcome(tx)

        return commit

    async def _validate(self, question: _Question, proposals: Sequence[ProposedCall]) -> list[Call]:
        # Also the tools that were held back, so that the policy refuses a call of one, says why and audits it.
        turn, offered = question.turn, {tool.name: tool for tool in (*self.gate.toolbox.governed(), *question.tools)}
        origin = Origin("turn", turn.id, turn.route, turn.sender, turn.text)
        checked = [
            await validate(
                origin, proposal.name, proposal.arguments, offered, question.policy, self.gate.redact, self.data_dir
            )
            for proposal in proposals[:MOST_CALLS]
        ]
        if surplus := proposals[MOST_CALLS:]:
            # One stands for them all, or their errors alone could fill the model's window.
            why = f"make at most {MOST_CALLS} calls at a time: the last {len(surplus)} of this reply did not run"
            checked.append(invalid_call(origin, self.gate.redact(surplus[0].name), why))
        if question.exposed:
            tracer = exposure.Tracer(turn, question.conversation)
            checked = [replace(call, exposure=await self._trace(tracer, question.policy, call)) for call in checked]
        return [replace(call, batch=question.rounds) for call in checked]

    async def _trace(self, tracer: exposure.Tracer, policy: Policy, call: Call) -> Exposure:
        tool = self.gate.toolbox.find(call.tool)
        if tool and (names := policy.destinations(call.tool, tool)):
            return await asyncio.to_thread(tracer.trace, call, names, tool.parameters)
        return Exposure(tracer.turn.own_words)  # A reload may yet give its tool destinations.

    def _record(self, question: _Question, response: Response, proposed: list[Call], tx: Transaction) -> None:
        turn, completion, say = question.turn, response.completion, words(question.turn.sender.language)
        text = self.gate.redact(completion.text)
        if not turns.add_reply(tx, turn.id, question.rounds, text, completion.extra):
            return
        if response.summary:
            summary = replace(response.summary, text=self.gate.redact(response.summary.text))
            chats.summarise(tx, turn.chat, question.conversation.summary, summary)
        if text.strip():
            outbox.add(tx, turn.route, Answer(text))
        self.gate.submit(tx, *proposed)
        if proposed:
            turns.clear_attempts(tx, turn.id)
        elif not question.conversation.may_call:
            _end(turn, say.step_limit.format(count=question.rounds), tx, "cut_short")
        elif completion.cut_off:
            _end(turn, say.cut_off, tx, "cut_short")
        else:
            turns.close(tx, turn.id, "answered")


def _end(turn: Turn, why: str, tx: Transaction, outcome: Outcome = "failed", error: str = "") -> None:
    """`why` is for the person, and `error` for whoever looks the turn up."""
    if turns.close(tx, turn.id, outcome, error=error):
        say = words(turn.sender.language)
        ran = [
            call.tool for call in calls.of_origin(tx, turn.id) if call.state is CallState.DONE and not call.repeatable
        ]
        if ran and outcome == "failed":
            why += "\n" + say.already_ran.format(tools=", ".join(dict.fromkeys(ran)))
        if outcome == "failed":
            why += "\n" + say.turn_id.format(id=turn.id)
        outbox.add(tx, turn.route, notice(why))
