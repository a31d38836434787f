"""Reads the wiki's change feed, anonymously."""

from dataclasses import dataclass

import aiohttp

from s3rm.lesson_schema import Json
from s3rm.wiki.http import NoAnswerError, exchange

START = "0"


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

    async def since(self, position: str) -> FeedPage:
        page = await exchange(self._http, "changes", "GET", self._url, params={"since": position})
        try:
            return FeedPage(page["position"], page["reset"], page["more"], page["changes"])
        except KeyError:
            raise NoAnswerError("the reply is not the change feed") from None
