"""Asks the wiki for a Lesson's past, with no account, so that nothing hidden can come back."""

import asyncio
from http import HTTPStatus

import aiohttp

from s3rm.errors import ToolError
from s3rm.lesson_id import parse_id
from s3rm.lesson_schema import Json
from s3rm.wiki.http import NoAnswerError, exchange

# Anyone may ask, and the wiki's other workers must stay free for the feed and for writes.
_AT_ONCE = 2
_WAIT_SECONDS = 10


class Revisions:
    def __init__(self, http: aiohttp.ClientSession, wiki_url: str) -> None:
        self._http = http
        self._lessons_url = f"{wiki_url}/rest.php/s3rm/v1/lessons"
        self._api_url = f"{wiki_url}/api.php"
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def record(self, lesson_id: str, revision_id: int) -> Json:
        """The revision in the shape of the change feed."""
        return await self._read(
            "revision", f"{self._lessons_url}/{lesson_id}", revision=revision_id
        )

    async def history(self, lesson_id: str, revision_id: int) -> list[Json]:
        """That revision and the ones before it, newest first."""
        url = f"{self._lessons_url}/{lesson_id}/history"
        return list((await self._read("history", url, revision=revision_id))["history"])

    async def lesson_of(self, revision_id: int) -> str | None:
        """The Lesson that has this revision, even as a hidden one."""
        query = {"action": "query", "format": "json", "formatversion": "2"}
        reply = await self._read("revision", self._api_url, **query, revids=revision_id)
        if "query" not in reply:
            raise _unavailable()
        title = next((page["title"] for page in reply["query"].get("pages", ())), "")
        return parse_id(title) if title.startswith("Lesson:") else None

    async def _read(self, call: str, url: str, **params: str | int) -> Json:
        try:
            await asyncio.wait_for(self._slots.acquire(), _WAIT_SECONDS)
        except TimeoutError:
            raise ToolError(
                "busy", "Many are reading history. Try again.", retry_after_ms=1000
            ) from None
        try:
            return await exchange(
                self._http, call, "GET", url, params=params, raise_for_status=_require_found
            )
        except NoAnswerError:
            raise _unavailable() from None
        finally:
            self._slots.release()


def _unavailable() -> ToolError:
    return ToolError("unavailable", "The wiki did not answer. Try again.")


async def _require_found(response: aiohttp.ClientResponse) -> None:
    if response.status == HTTPStatus.NOT_FOUND:
        response.release()
        raise ToolError(
            "not_found",
            "revision_id: this Lesson has no such revision, or it was hidden. "
            "Give the bare lesson_id and fields=[history] to list its revisions.",
        )
