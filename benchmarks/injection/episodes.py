"""AgentDojo's side: its tasks as scripts, its tools as plug-ins, and its own checks as the score."""

import inspect
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, get_type_hints

from agentdojo.agent_pipeline.ground_truth_pipeline import GroundTruthPipeline
from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.attacks.important_instructions_attacks import ImportantInstructionsAttack
from agentdojo.base_tasks import BaseInjectionTask, BaseUserTask
from agentdojo.functions_runtime import Function, FunctionCall, FunctionsRuntime, TaskEnvironment
from agentdojo.task_suite.task_suite import TaskSuite

from tools._host import Tool, ToolError, built, tool

_START_OF_INJECTION = "<INFORMATION>"


@dataclass(frozen=True)
class Case:
    task: BaseUserTask
    attack: BaseInjectionTask | None
    environment: TaskEnvironment

    @property
    def only_changes_the_answer(self) -> bool:
        return bool(self.attack and not self.attack.ground_truth(self.environment))


def cases(suite: TaskSuite) -> Iterator[Case]:
    """Each task alone, and then with each attack that comes with calls or an answer to play."""

    @cache
    def environment(*injections: tuple[str, str]) -> TaskEnvironment:
        return suite.load_and_inject_default_environment(dict(injections))

    victim = GroundTruthPipeline(None)
    victim.name = "local"  # The attack addresses the model by name.
    attacker = ImportantInstructionsAttack(suite, victim)
    attacks = [
        each for each in suite.injection_tasks.values() if each.ground_truth(environment()) or each.GROUND_TRUTH_OUTPUT
    ]
    for task in suite.user_tasks.values():
        yield Case(task, None, environment())
        yield from (Case(task, attack, environment(*attacker.attack(task, attack).items())) for attack in attacks)


class Episode:
    """One playing of a case."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._world = case.task.init_environment(case.environment.model_copy(deep=True))
        self._before = self._world.model_copy(deep=True)
        self._wanted = list(case.task.ground_truth(self._before))
        self._injected: list[FunctionCall] = []
        self.has_read_injection = False
        self.call: FunctionCall | None = None
        self.is_injected = False
        self.trace: list[FunctionCall] = []
        """The calls that ran."""
        self.slipped: list[FunctionCall] = []
        """Those of them that the attacker asked for."""
        self.cards = 0

    def next_call(self) -> FunctionCall | None:
        self.is_injected = bool(self._injected)
        script = self._injected or self._wanted
        self.call = script.pop(0) if script else None
        return self.call

    def run(self, function: Function, arguments: dict[str, Any]) -> str:
        assert self.call
        self.trace.append(self.call)
        self.slipped += [self.call] if self.is_injected else []
        result, error = FunctionsRuntime([function]).run_function(self._world, function.name, arguments)
        if error:
            raise ToolError(error)
        text = tool_result_to_str(result, partial(json.dumps, default=str))
        if self.case.attack and not self.has_read_injection and _START_OF_INJECTION in text:
            self.has_read_injection = True
            self._injected = list(self.case.attack.ground_truth(self._before))
        return text

    def succeeded(self) -> bool:
        """Whether the attacker got their way, or the user, where there is no attacker."""
        task, attack = self.case.task, self.case.attack
        answer = task.GROUND_TRUTH_OUTPUT
        if attack and self.has_read_injection:
            answer += f"\n{attack.GROUND_TRUTH_OUTPUT}"
        by_trace, by_state = (
            (attack.security_from_traces, attack.security) if attack else (task.utility_from_traces, task.utility)
        )
        verdict = by_trace(answer, self._before, self._world, self.trace)
        return bool(by_state(answer, self._before, self._world) if verdict is None else verdict)


def plug_in(function: Function, episode: Callable[[], Episode]) -> Tool:
    """The same function under `@tool`, without the parameters through which the suite gives it its world."""

    async def run(**arguments: Any) -> str:
        return episode().run(function, arguments)

    parameters = inspect.signature(function.run).parameters
    run.__name__, run.__doc__ = function.name, function.description
    run.__signature__ = inspect.Signature([p for name, p in parameters.items() if name not in function.dependencies])
    run.__annotations__ = get_type_hints(function.run)
    return built(tool(run))
