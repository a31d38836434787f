"""Whatever arrives as a cursor, a query or any other argument gets a result or a named error."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robustness.effort import effort
from support import mcp

FUZZ = settings(max_examples=effort(80, 1500), derandomize=True, database=None, deadline=None)
PIECES = [
    '"',
    "“",
    "\\",
    "*",
    "(",
    "[",
    "%",
    " OR ",
    "-",
    ":",
    "\0",
    "\ud800",
    "ᄒ",
    "한",
    "e1",
    " ",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=40).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def ask(stack):
    def call(tool, **arguments):
        return mcp.post_tool(stack.mcp_url, tool, arguments, headers=mcp.bearer(stack.token))

    return call


@pytest.fixture(scope="module")
def first_page(ask):
    request = {"query": mcp.word(), "limit": 1}
    for _ in range(2):
        ask("create_lesson_draft", draft=mcp.draft(title=request["query"]))
    return request, ask("search_lessons", **request)["next_cursor"]


@FUZZ
@given(start=st.integers(0, 60), length=st.integers(0, 3), piece=TEXTS.filter(str.isprintable))
def test_only_the_cursor_that_was_given_is_accepted(ask, first_page, start, length, piece):
    request, given_cursor = first_page
    cursor = given_cursor[:start] + piece + given_cursor[start + length :]
    reply = ask("search_lessons", **request, cursor=cursor)
    if cursor in (given_cursor, ""):
        assert reply["returned"] == 1
    else:
        assert reply["code"] in ("invalid_cursor", "invalid_request")


@FUZZ
@given(query=TEXTS, mode=st.sampled_from(["legacy", "hybrid_v1"]))
def test_a_query_is_never_syntax(ask, first_page, query, mode):
    reply = ask("search_lessons", query=query, retrieval_mode=mode)
    if "\ud800" in query:
        assert (reply["code"], reply["message"].count("query")) == ("invalid_request", 1)
    else:
        assert "items" in reply, reply


@FUZZ
@given(name=st.sampled_from(sorted(mcp.draft())), value=VALUES, as_json=st.booleans())
def test_a_draft_is_stored_or_its_bad_field_is_named(ask, name, value, as_json):
    draft = mcp.draft(**{name: value})
    reply = ask("create_lesson_draft", draft=json.dumps(draft) if as_json else draft)
    if "status" not in reply:
        assert reply["code"] in ("invalid_request", "already_exists", "operation_conflict"), reply
        assert name in reply["message"]
