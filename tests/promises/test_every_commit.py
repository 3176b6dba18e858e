import contextlib
import itertools

import pytest

from tests.promises import promises
from tests.promises.machinery import Fault
from tests.promises.outside import LARGE, answer_to
from tests.promises.world import ANN, BOB, MEMBER, World


def tell_the_story(world):
    """A look-up, a payment that needs two admins, another question while it waits, both votes, and the answer."""
    payment = "pay", {"amount": LARGE, "how": "slowly"}
    first = world.ask(MEMBER, MEMBER, [("look_up", {"how": "at once"})], [payment])
    world.run_until_quiet()
    second = world.ask(MEMBER, MEMBER)
    for admin in (ANN, BOB):
        world.run_until_quiet()
        assert answer_to(second) in world.platform.texts(MEMBER)
        assert not world.runs
        world.press(admin, world.platform.cards()[-1], "approve")
    world.run_until_quiet()
    assert answer_to(first) in world.platform.texts(MEMBER)


@pytest.mark.parametrize("fault", Fault)
def test_an_approval_comes_through_a_fault_at_each_of_its_commits(fault, tmp_path):
    payments_made = []
    for commit in itertools.count(1):
        with contextlib.closing(World(tmp_path, model_latency=1.5)) as world:
            world.fail(fault, commit)
            tell_the_story(world)
            if world.database.faults:  # The story has fewer commits than that.
                break
            promises.check_to_the_end(world)
            payments_made.append(len(world.runs))
    assert len(payments_made) > 30
    # Only a start that was recorded, and then not made, costs the payment. Its outcome is reported as unknown.
    assert payments_made.count(0) == (fault in (Fault.DIES_AFTER, Fault.REPLY_LOST))
