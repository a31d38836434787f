"""The comparisons notice what would break a caller, and let the rest change."""

import pytest

from compatibility import breaks


def lineage(name):
    return {"Old": ["New", "Base"], "New": ["New", "Base"]}.get(name, [name])


@pytest.mark.parametrize(
    ("old", "new", "is_break"),
    [
        ("function(a)", "function(a, b=, *, c=)", False),
        ("function(a, *, b)", "function(a, b=)", False),
        ("method(Old $a) ?Old", "static(?Base $a, int $b=) New", False),
        ("method() void", "method() int", False),
        ("function(a)", None, True),
        ("function(a)", "function(b)", True),
        ("function(a, b)", "function(b, a)", True),
        ("function(a, b)", "function(a, *, b)", True),
        ("function(a)", "function(a, *, b)", True),
        ("function(a=)", "function(a)", True),
        ("function(*, a=)", "function()", True),
        ("function(**_=)", "function()", True),
        ("function()", "async function()", True),
        ("attribute", "method()", True),
        ("static()", "method()", True),
        ("method(?int $a)", "method(int $a)", True),
        ("method(array &$a)", "method(array $a)", True),
        ("method() int", "method() ?int", True),
        ({"A": "constant"}, {"B": "constant"}, True),
        ({}, {"run": "abstract()"}, True),
        ({"is": ["Base"]}, {"is": ["Other"]}, True),
    ],
)
def test_code(old, new, is_break):
    assert any(breaks.in_code(old, new, lineage)) == is_break


@pytest.mark.parametrize(
    ("old", "new", "is_break"),
    [
        ({"enum": [1], "maximum": 1, "minimum": 1}, {"enum": [1, 2], "maximum": 2}, False),
        ({"properties": {}}, {"properties": {"a": {"type": "string"}}}, False),
        ({"properties": {"a": {}}}, {"properties": {}}, True),
        ({"items": {"enum": [1, 2]}}, {"items": {"enum": [1]}}, True),
        ({"required": []}, {"required": ["a"]}, True),
        ({}, {"maxLength": 9}, True),
        ({"minimum": 1}, {"minimum": 2}, True),
        ({"default": 5}, {"default": 9}, True),
    ],
)
def test_input_schemas(old, new, is_break):
    assert any(breaks.in_input_schema(old, new)) == is_break


def test_calls():
    assert not any(breaks.in_call({"--a": True}, {"--a": False, "--b": False}))
    assert list(breaks.in_call({"--a": False}, {"--b": True})) == ["lacks --a", "requires --b"]
