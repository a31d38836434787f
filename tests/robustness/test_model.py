import pytest

from robustness.effort import effort
from robustness.machine import compare_with_model


@pytest.mark.timeout(effort(600, 3600))
def test_every_reply_agrees_with_the_model(stack):
    compare_with_model(stack, examples=effort(12, 160), steps=effort(30, 60))
