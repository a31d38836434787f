"""Breaks a copy of the product in one place at a time, and expects the checks to notice."""

import pytest

from robustness.histories import History
from robustness.machine import compare_with_model
from support.product_copy import copy_product


def run_history(stack):
    History(stack, lessons=1).run(seed=0, turns=6).check()


def run_model(stack):
    compare_with_model(stack, examples=20, steps=30)


BREAKAGES = {
    "compare-and-swap": (
        "extension/src/Operations/Operation.php",
        "$this->signed->expected !== (string)$revisionId",
        "false",
        run_history,
        "a stale revision won",
    ),
    "replay": (
        "extension/src/Gate/OperationRunner.php",
        "$this->replay( $operation ) ?? ",
        "",
        run_model,
        "expected replayed|expected operation_conflict",
    ),
    "claim states": (
        "extension/src/Model/Claims.php",
        "Verdicts::backs( $receipt ) && $this->isAbout( $receipt, $field )",
        "Verdicts::backs( $receipt )",
        run_model,
        "AssertionError: expected the trust",
    ),
    "freshness": (
        "adapter/s3rm/mirror/follower.py",
        "if not await self.is_current(self._patience):",
        "if False:",
        run_history,
        "a read went back in time",
    ),
    "change marker": (
        "adapter/s3rm/wiki/marker.py",
        "self._path.read_bytes().strip() == position.encode()",
        "True",
        run_history,
        "a read went back in time",
    ),
}


@pytest.mark.parametrize("promise", BREAKAGES)
def test_a_broken_promise_is_caught(promise, new_stack, tmp_path):
    path, sound, broken, check, symptom = BREAKAGES[promise]
    copy, running_it = copy_product(tmp_path)
    source = (copy / path).read_text()
    assert source.count(sound) == 1
    (copy / path).write_text(source.replace(sound, broken))

    stack = new_stack(**running_it)
    with pytest.raises((AssertionError, ExceptionGroup)) as caught:
        check(stack)
    report = str(caught.getrepr(style="short"))
    assert any(word in report for word in symptom.split("|")), report
