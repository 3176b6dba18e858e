"""What the state machines share."""

import os
import random

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

from tests.promises.machinery import Fault

EXAMPLES = int(os.environ.get("PROMISES_EXAMPLES", "100"))
PACES = [0, 1, 2, 3, 4, 6, 9, 30, 30, 30]
"""How many commits the bot gets to make before the next thing happens."""

chances = st.binary(min_size=8, max_size=8).map(random.Random)


class Machine(RuleBasedStateMachine):
    """Hypothesis chooses the rules, and a seed for the details of each. Its own details would lean to the simplest,
    and seldom get a payment as far as running."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.world, self.sound = folder, None, False

    def go_on(self, chance):
        self.sound = False
        if chance.random() < 0.5:
            self.world.fail(chance.choice(list(Fault)), chance.randint(1, 6))
        if pace := chance.choice(PACES):
            self.world.run(2.5, commits=pace)


def explore(machine, examples):
    limits = settings(
        max_examples=examples,
        stateful_step_count=20,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(machine, settings=limits)
