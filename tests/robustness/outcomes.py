"""What must be true once a fault is over."""

import httpx2

from support import mcp
from support.stack import wait_for

TRY_AGAIN = ("outcome_unknown", "unavailable", "busy", "rate_limited", "read_only")


def send(endpoint, tool, arguments):
    """The reply, or None when the caller is told, or left, to try again."""
    try:
        reply = mcp.post_tool(endpoint.mcp_url, tool, arguments, headers=mcp.bearer(endpoint.token))
    except (httpx2.TransportError, ValueError):
        return None
    if reply.get("code") in TRY_AGAIN:
        return None
    assert "code" not in reply, reply
    return reply


def insist(endpoint, tool, arguments):
    return wait_for(lambda: send(endpoint, tool, arguments), f"{tool} to succeed")


def everything_served(endpoint):
    """Every Lesson in list order, and the rankings that rest on the search index."""
    listing = {"fields": ["title", "citations", "relations", "updated_at"], "limit": 20}
    pages = [insist(endpoint, "search_lessons", listing)]
    while pages[-1]["has_more"]:
        pages.append(
            insist(endpoint, "search_lessons", listing | {"cursor": pages[-1]["next_cursor"]})
        )
    return [
        *pages,
        insist(endpoint, "search_lessons", {"query": "pinned buffers log", "limit": 20}),
        insist(endpoint, "find_analogies", {"lesson_id": mcp.ids(pages[0])[0], "limit": 20}),
    ]


def assert_whole(stack):
    """The history verifies, and an adapter that followed it all equals one that starts now."""
    verified = stack.s3rm("verify")
    assert verified.returncode == 0, verified.stdout + verified.stderr
    with stack.adapter() as rebuilt:
        assert everything_served(stack) == everything_served(rebuilt)
