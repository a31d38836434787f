import hashlib
import json

import pytest

from s3rm.bundle import ROOT

CASES = json.loads((ROOT / "tests/cases/digests.json").read_text())


@pytest.mark.parametrize("case", [CASES[0], CASES[-1]], ids=lambda case: case["of"])
def test_the_manual_gives_the_vectors_that_the_extension_is_tested_with(case):
    digest = hashlib.sha256(case["canonical"].encode()).hexdigest()
    assert digest == case["sha256"]
    assert f"{case['canonical']}\n{digest}" in (ROOT / "docs/lessons.md").read_text()
