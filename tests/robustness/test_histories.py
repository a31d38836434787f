import pytest

from robustness.effort import effort
from robustness.histories import History


@pytest.mark.parametrize("seed", range(effort(1, 12)))
def test_agents_and_people_on_the_same_lessons(stack, seed):
    History(stack).run(seed, turns=effort(10, 20)).check()
