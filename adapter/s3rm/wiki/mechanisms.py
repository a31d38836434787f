"""Follows the mechanisms that the lab has added to the catalogue."""

import asyncio
import logging
from collections.abc import Callable

import aiohttp

from s3rm.lesson_schema import Json
from s3rm.wiki.http import NoAnswerError, exchange

_REFRESH_SECONDS = 30

log = logging.getLogger(__name__)


async def follow_mechanisms(
    http: aiohttp.ClientSession, wiki_url: str, on_change: Callable[[list[Json]], None]
) -> None:
    """Runs until it is cancelled. While the wiki does not answer, the last list stands."""
    url = f"{wiki_url}/rest.php/s3rm/v1/mechanisms"
    known: list[Json] = []
    while True:
        try:
            added = (await exchange(http, "mechanisms", "GET", url))["mechanisms"]
            if added != known:
                known = added
                on_change(added)
        except NoAnswerError as error:
            log.debug("The lab's mechanisms could not be read: %s", error)
        except (LookupError, TypeError, AttributeError):
            log.warning("The lab's list of mechanisms is malformed, and is ignored.")
        await asyncio.sleep(_REFRESH_SECONDS)
