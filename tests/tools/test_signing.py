import json

import pytest

from s3rm.bundle import ROOT
from s3rm.wiki.signing import Operation, signature

CASES = json.loads((ROOT / "tests" / "cases" / "signatures.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_signs_as_the_wiki_does(case):
    assert signature(case["key"], case) == case["signature"]


def test_a_request_travels_as_ascii_in_one_spelling():
    one = Operation("link", "abc", "op", {"note": "한\x00글", "relation": "refines"})
    other = Operation("link", "abc", "op", {"relation": "refines", "note": "한\x00글"})
    assert one.signed_parameters("key") == other.signed_parameters("key")
    assert one.signed_parameters("key")["request"].isascii()
