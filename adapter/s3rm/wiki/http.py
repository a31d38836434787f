"""One JSON exchange with the wiki."""

from typing import Any

import aiohttp
from prometheus_client import Counter

from s3rm.json_text import object_in
from s3rm.lesson_schema import Json

USER_AGENT = "s3rm-adapter"

_CALLS = Counter("s3rm_wiki_calls", "HTTP calls to the wiki.", ["call"])


class NoAnswerError(Exception):
    """The wiki gave no usable reply. The message is safe to log."""

    def __init__(self, cause: str, *, sent: bool = True) -> None:
        super().__init__(cause)
        self.sent = sent


async def exchange(
    http: aiohttp.ClientSession, call: str, method: str, url: str, **options: Any
) -> Json:
    _CALLS.labels(call).inc()
    try:
        async with http.request(method, url, allow_redirects=False, **options) as response:
            body = await response.read()
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
        raise NoAnswerError("no connection", sent=False) from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise NoAnswerError(type(error).__name__) from None
    if response.status == 403:
        raise NoAnswerError("HTTP status 403: its S3RM_PRIVATE or its HMAC key may differ")
    if response.status != 200:
        raise NoAnswerError(f"HTTP status {response.status}")
    if (document := object_in(body)) is None:
        raise NoAnswerError("the reply is not a JSON object")
    return document
