"""Answers `search_lessons` for a client's hook, which must never see an error or wait long."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import mcp_types as types

from s3rm.errors import ToolError
from s3rm.json_text import compact
from s3rm.lesson_schema import Json
from s3rm.tools.hook import Told, context_for
from s3rm.tools.paging import WITHIN_LIMIT, scan_members
from s3rm.tools.ranked import LEGACY
from s3rm.tools.search import SEARCH_LESSONS
from s3rm.tools.tool import Services
from s3rm.unicode import SURROGATE
from s3rm.web.metrics import HOOK_CALLS

# The clients are set to give up after two.
_PATIENCE_SECONDS = 1.5
# After this, words alone must do: the embedding provider is slow.
_MEANING_SECONDS = 1
_EVENT = re.compile("[A-Za-z]{1,64}")
# Clients check `structuredContent` against the tool's schema, whatever the text says.
_EMPTY_PAGE = {
    "items": [],
    "returned": 0,
    "has_more": False,
    "next_cursor": None,
    **scan_members(0, 0, partial=True),
    **WITHIN_LIMIT,
}

log = logging.getLogger(__name__)


def is_hook_call(tool: str, arguments: Any) -> bool:
    """A model that fills every option with "" is no hook."""
    is_search = tool == SEARCH_LESSONS.name and isinstance(arguments, dict)
    return is_search and arguments.get("hook") not in (None, "")


class HookCalls:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._told = Told()

    async def answer(
        self, given: Json, search: Callable[[Json], Awaitable[Json]]
    ) -> types.CallToolResult:
        outcome, page, context = "failed", _EMPTY_PAGE, ""
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                page = await _matches(given, search)
            context = context_for(self._services, page, self._told, given.get("conversation") or "")
            outcome = "spoke" if context else "silent"
        except (ToolError, TimeoutError):
            pass
        except Exception:
            log.exception("A hook call failed.")
        HOOK_CALLS.labels(outcome).inc()
        output = {"hookEventName": given["hook"], "additionalContext": context}
        text = compact({"hookSpecificOutput": output} if context else {})
        return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=page)


async def _matches(given: Json, search: Callable[[Json], Awaitable[Json]]) -> Json:
    event, symptom = given["hook"], given.get("symptom")
    if not (isinstance(event, str) and _EVENT.fullmatch(event) and isinstance(symptom, str)):
        raise ToolError("invalid_request", "hook: needs the name of an event, and a symptom.")
    if not symptom.strip():
        return _EMPTY_PAGE
    # A client that shortens long output may cut an emoji in half.
    arguments = {**given, "symptom": SURROGATE.sub(" ", symptom)}
    with suppress(TimeoutError):
        async with asyncio.timeout(_MEANING_SECONDS):
            return await search(arguments)
    return await search({**arguments, "retrieval_mode": LEGACY})
