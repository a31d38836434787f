"""The `openai` provider: any endpoint that speaks OpenAI's embeddings API."""

import json
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import aiohttp

from s3rm.retrieval.embedding.provider import (
    OverloadedError,
    ProviderError,
    RejectedError,
    UnreachableError,
)
from s3rm.retrieval.embedding.settings import EmbeddingSettings

_MOST_BYTES_A_VECTOR = 512 * 1024
# llama.cpp and Ollama answer 500 as well as 400 for a text that they cannot take.
_FAILURES: dict[int, type[ProviderError]] = {
    **dict.fromkeys((400, 413, 422, 500), RejectedError),
    **dict.fromkeys((408, 429, 504), OverloadedError),
}


class RemoteProvider:
    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        self._session: aiohttp.ClientSession | None = None

    @property
    def alive(self) -> bool:
        return self._session is not None

    async def start(self) -> str:
        key = self._settings.api_key
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=aiohttp.ClientTimeout(),
        )
        return self._settings.revision

    async def embed(self, texts: Sequence[str], *, urgent: bool) -> list[Any]:
        try:
            try:
                body = await self._post(texts)
            except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError):
                # The server may just have closed an idle connection.
                body = await self._post(texts)
        except aiohttp.ClientError as error:
            raise UnreachableError(f"the endpoint failed ({type(error).__name__})") from None
        try:
            data = json.loads(body)["data"]
            by_index = {item.get("index", at): item["embedding"] for at, item in enumerate(data)}
            return [by_index[index] for index in range(len(data))]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise RejectedError("the reply is not a list of embeddings") from None

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def _post(self, texts: Sequence[str]) -> bytearray:
        if self._session is None:
            raise UnreachableError("the provider is not started")
        request = {"model": self._settings.model, "input": texts, "encoding_format": "float"}
        # A redirect could carry the text to a host that the settings do not allow.
        post = self._session.post(self._settings.url, json=request, allow_redirects=False)
        async with post as response:
            if response.status != HTTPStatus.OK:
                failure = _FAILURES.get(response.status, UnreachableError)
                raise failure(f"the endpoint answered HTTP {response.status}")
            body = bytearray()
            async for piece in response.content.iter_any():
                body += piece
                if len(body) > _MOST_BYTES_A_VECTOR * len(texts):
                    raise RejectedError("the reply is too large")
            return body
