"""Reads the wiki's change feed, anonymously."""

import time
from dataclasses import dataclass

import aiohttp

from s3rm.lesson_schema import Json
from s3rm.wiki.http import NoAnswerError, exchange

START = "0"
# The shortcut skips MediaWiki, so it would not show that the wiki is broken.
_SHORTCUT_SECONDS = 1.0


@dataclass(frozen=True)
class FeedPage:
    position: str
    reset: bool
    more: bool
    changes: list[Json]


class ChangeFeed:
    def __init__(self, http: aiohttp.ClientSession, wiki_url: str) -> None:
        self._http = http
        self._url = f"{wiki_url}/rest.php/s3rm/v1/changes"
        self._shortcut_until = 0.0

    async def since(self, position: str) -> FeedPage:
        now, params = time.monotonic(), {"since": position}
        if shortcut := now < self._shortcut_until:
            params["shortcut"] = "1"
        page = await exchange(self._http, "changes", "GET", self._url, params=params)
        if not shortcut:
            self._shortcut_until = now + _SHORTCUT_SECONDS
        try:
            return FeedPage(page["position"], page["reset"], page["more"], page["changes"])
        except KeyError:
            raise NoAnswerError("the reply is not the change feed") from None
