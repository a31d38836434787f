import itertools

import pytest

from robustness.effort import LONG, done, effort
from robustness.machine import compare_with_model

OPERATIONS_IN_A_LONG_SHARE = 2250


@pytest.mark.timeout(effort(600, 3600))
@pytest.mark.parametrize("share", range(effort(1, 9)))
def test_every_reply_agrees_with_the_model(stack, share):
    goal = done["operations against the model"] + OPERATIONS_IN_A_LONG_SHARE
    for seed in itertools.count(1000 * share):
        compare_with_model(stack, examples=effort(12, 6), steps=effort(30, 60), seed=seed)
        if not LONG or done["operations against the model"] >= goal:
            break
