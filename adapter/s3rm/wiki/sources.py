"""Asks the wiki for lines of a file that it keeps. No evidence URL is ever fetched."""

import aiohttp

from s3rm.lesson_schema import Json
from s3rm.wiki.http import exchange


class KeptSources:
    def __init__(self, http: aiohttp.ClientSession, wiki_url: str) -> None:
        self._http = http
        self._lessons_url = f"{wiki_url}/rest.php/s3rm/v1/lessons"

    async def read(self, lesson_id: str, evidence_id: str, lines: dict[str, int]) -> Json:
        url = f"{self._lessons_url}/{lesson_id}/source"
        params: Json = {"evidence_id": evidence_id, **lines}
        return await exchange(self._http, "source", "GET", url, params=params)
