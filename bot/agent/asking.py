"""One request to the model: claiming it, making it, and recording the reply with its calls."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from bot.agent import exposure, silence
from bot.agent.activities import Activity
from bot.agent.conversation import WITHDRAW_TOOL, Background, Conversation, Responder, Response
from bot.agent.prompts import result_for_model, system_prompt
from bot.core.call import Call, CallState, Origin
from bot.core.folders import chat_folder
from bot.core.outgoing import Answer, notice
from bot.core.records import ANY_TOOL, Turn
from bot.core.texts import words
from bot.core.titles import title_of
from bot.core.verdicts import Exposure
from bot.gate.gate import Gate
from bot.gate.validation import invalid_call, validate
from bot.llm.base import Failure, Force, Meter, ModelError, ProposedCall
from bot.policy.policy import Policy
from bot.settings.chat import ChatSettings
from bot.store import calls, chats, history, outbox, told, turns, usage
from bot.store.base import Commit, TokensSpent, Transaction, TurnOutcome
from tools._host import Tool

log = logging.getLogger(__name__)
MOST_ATTEMPTS = 5
"""The most tries at one step, so that a turn which kills the process does not do so for ever."""
MOST_CALLS = 32
"""The most calls that are taken from one reply."""
_LONGEST_ERROR = 1000


@dataclass(frozen=True)
class _PreparedRequest:
    """All that one request to the model needs, read in the transaction that claimed it."""

    turn: Turn
    conversation: Conversation
    tools: Sequence[Tool]
    meter: Meter
    policy: Policy
    exposed: bool

    @property
    def rounds(self) -> int:
        """How many replies the model has already given in this turn."""
        return len(self.conversation.exchanges[-1].replies)


@dataclass(frozen=True)
class Asking:
    """The step of the loop that asks the model."""

    responder: Responder
    gate: Gate
    settings: ChatSettings
    data_dir: Path
    background: Callable[[Transaction, Turn], Background]
    reader: history.HistoryReader = field(default_factory=partial(history.HistoryReader, result_for_model))

    def claim(self, tx: Transaction, turn: Turn) -> bool:
        """Count an attempt and make this the chat's latest turn. False if the turn had to be ended instead."""
        say = words(turn.sender.language)
        if turn.attempts >= MOST_ATTEMPTS:
            _end_with_notice(turn, say.internal_error, tx, error=f"one step was cut short {turn.attempts} times")
        elif not turn.erases_files and self._tokens_left(tx, turn) == 0:
            _end_with_notice(turn, say.failures[Failure.OVER_BUDGET], tx, error=Failure.OVER_BUDGET)
        else:
            turns.begin_attempt(tx, turn.id, chats.position_for(tx, turn))
            return True
        return False

    def begin(self, tx: Transaction, turn: Turn, unsettled: Sequence[Call]) -> Activity | None:
        """Claim the turn and read its history. Returns the request to make, or None if the turn had to be ended."""
        if not self.claim(tx, turn):
            return None
        chat = chats.lock(tx, turn.chat)
        exchanges = self.reader.exchanges(tx, chat, chat_folder(self.data_dir, chat.id))
        their_tools = self.gate.tools_for(tx, turn.sender.account)
        can_withdraw = any(call.state is CallState.WAITING for call in unsettled)
        tools = tuple(tool for tool in their_tools if can_withdraw or tool.name != WITHDRAW_TOOL)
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
            may_stay_silent=silence.is_right(turn, exchanges[-1], tools),
            model=chats.model(tx, chat),
        )
        meter = Meter(self._tokens_left(tx, turn))
        exposed = exposure.is_exposed(tx, self.gate, chat, turn, background)
        prepared = _PreparedRequest(turn, conversation, tools, meter, self.gate.policy(tx), exposed)
        # Not set on the activity: that cycle would keep the whole history in memory until the collector ran.
        latest: deque[Callable[[], str]] = deque([str], maxlen=1)
        return Activity(turn.id, turn.id, partial(self._ask, prepared, latest.append), draft=lambda: latest[0]())

    def _may_call(self, turn: Turn, tools: Sequence[Tool], rounds: int) -> bool | Force:
        """Whether the model may call tools in this request, or which one it must call."""
        # A tool can go away between the command and its turn.
        if rounds == 0 and turn.forced_tool in (ANY_TOOL, *(tool.name for tool in tools)):
            return Force(turn.forced_tool or ANY_TOOL)
        return rounds < self.settings.bot_max_steps

    def _tokens_left(self, tx: Transaction, turn: Turn) -> int | None:
        """What remains of the sender's daily tokens, or None if there is no budget."""
        budget = self.settings.bot_daily_tokens
        return budget and max(0, budget - usage.tokens_today(tx, turn.sender.account))

    async def _ask(self, prepared: _PreparedRequest, show: Callable[[Callable[[], str]], None]) -> Commit:
        """Make the request. Returns the commit that records its reply or its failure, and its tokens."""
        turn = prepared.turn
        outcome: Commit
        try:
            response = await self.responder.respond(prepared.conversation, prepared.meter, show)
            proposals = response.completion.calls if prepared.conversation.may_call else ()
            outcome = partial(self._record, prepared, response, await self._validate(prepared, proposals))
        except ModelError as error:
            log.warning("The model failed: %s", error)
            why = words(turn.sender.language).failures[error.failure]
            outcome = partial(_end_with_notice, turn, why, error=self.gate.redact(str(error))[:_LONGEST_ERROR])
        except asyncio.CancelledError:
            # Stopped or shut down, which is not the turn's fault. Its tokens were spent all the same.
            outcome = partial(turns.clear_attempts, turn=turn.id)

        def commit(tx: Transaction) -> None:
            usage.add(tx, turn, prepared.meter.requests)
            tx.facts.append(TokensSpent(prepared.meter.spent))
            outcome(tx)

        return commit

    async def _validate(self, prepared: _PreparedRequest, proposals: Sequence[ProposedCall]) -> list[Call]:
        """Turn the model's proposals into calls. An invalid one becomes a call that has failed."""
        turn = prepared.turn
        # Also the tools that were held back, so that the policy refuses a call of one, says why and audits it.
        offered = {tool.name: tool for tool in (*self.gate.toolbox.governed(), *prepared.tools)}
        origin = Origin("turn", turn.id, turn.route, turn.sender, turn.text)
        checked = [
            await validate(
                origin, proposal.name, proposal.arguments, offered, prepared.policy, self.gate.redact, self.data_dir
            )
            for proposal in proposals[:MOST_CALLS]
        ]
        if surplus := proposals[MOST_CALLS:]:
            # One stands for them all, or their errors alone could fill the model's window.
            why = f"make at most {MOST_CALLS} calls at a time: the last {len(surplus)} of this reply did not run"
            checked.append(invalid_call(origin, self.gate.redact(surplus[0].name), why))
        if prepared.exposed:
            tracer = exposure.Tracer(turn, prepared.conversation, self.gate.toolbox.find)
            checked = [
                replace(call, exposure=await self._trace(tracer, prepared.policy, call, checked[:place]))
                for place, call in enumerate(checked)
            ]
        return [replace(call, batch=prepared.rounds) for call in checked]

    async def _trace(self, tracer: exposure.Tracer, policy: Policy, call: Call, siblings: list[Call]) -> Exposure:
        tool = self.gate.toolbox.find(call.tool)
        names = policy.destinations(call.tool, tool)
        if tool and (names or tool.outbound):
            valid = [other for other in siblings if other.was_valid]
            return await asyncio.to_thread(tracer.trace, call, valid, tool, names)
        return Exposure(tracer.turn.own_words)  # A reload may yet give its tool destinations.

    def _record(self, prepared: _PreparedRequest, response: Response, proposed: list[Call], tx: Transaction) -> None:
        """Store the reply and submit its calls. A reply without calls ends the turn."""
        turn = prepared.turn
        completion = response.completion
        say = words(prepared.turn.sender.language)
        text = self.gate.redact(completion.text)
        if not text.strip() and not proposed:
            self._end_in_silence(tx, prepared)
            return
        if not turns.add_reply(tx, turn.id, prepared.rounds, text, completion.extra):
            return
        if response.summary:
            summary = replace(response.summary, text=self.gate.redact(response.summary.text))
            chats.summarise(tx, turn.chat, prepared.conversation.summary, summary)
        if text.strip():
            outbox.add(tx, turn.route, Answer(text))
        if proposed:
            self.gate.submit(tx, *proposed)
            turns.clear_attempts(tx, turn.id)
        elif not prepared.conversation.may_call:
            _end_with_notice(turn, say.step_limit.format(count=prepared.rounds), tx, TurnOutcome.CUT_SHORT)
        elif completion.cut_off:
            _end_with_notice(turn, say.cut_off, tx, TurnOutcome.CUT_SHORT)
        else:
            turns.close(tx, turn.id, TurnOutcome.ANSWERED)

    def _end_in_silence(self, tx: Transaction, prepared: _PreparedRequest) -> None:
        """Close a turn whose work is done. Someone who waits, and has been shown nothing, gets a word from the bot."""
        turn = prepared.turn
        exchange = prepared.conversation.exchanges[-1]
        if not turns.close(tx, turn.id, TurnOutcome.ANSWERED, note=silence.NOTE) or turn.scheduled:
            return
        done = dict.fromkeys(call.name for call in silence.lasting_calls(exchange, prepared.tools))
        has_card = any(call.quorums for call in calls.of_origin(tx, turn.id))
        has_notice = any(map(self.gate.toolbox.speaks_in_chat, done))
        if not (has_card or has_notice or any(reply.text.strip() for reply in exchange.replies)):
            outbox.add(
                tx, turn.route, notice(words(turn.sender.language).done_in_silence.format(tools=", ".join(done)))
            )


def _end_with_notice(
    turn: Turn, why: str, tx: Transaction, outcome: TurnOutcome = TurnOutcome.FAILED, error: str = ""
) -> None:
    """Close a turn that has no full answer. `why` is for the person, and `error` for whoever looks the turn up."""
    if turns.close(tx, turn.id, outcome, error=error):
        say = words(turn.sender.language)
        ran = [
            title_of(call, turn.sender.language)
            for call in calls.of_origin(tx, turn.id)
            if call.state is CallState.DONE and not call.repeatable
        ]
        if ran and outcome is TurnOutcome.FAILED:
            why += "\n" + say.already_ran.format(tools="; ".join(dict.fromkeys(ran)))
        if outcome is TurnOutcome.FAILED:
            why += "\n" + say.turn_id.format(id=turn.id)
        told.send(tx, turn.route, notice(why), turn.sender.account)
