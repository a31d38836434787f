"""What every provider does, and the three ways in which one fails."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.float32]


class ProviderError(Exception):
    """The message is logged, so it never quotes input, vectors or a provider's reply."""

    status = "degraded"


class UnreachableError(ProviderError):
    """The provider is down, misconfigured or has no model."""

    status = "unavailable"


class OverloadedError(ProviderError):
    """The provider is too slow or too busy for now."""


class RejectedError(ProviderError):
    """The provider gave no usable vectors for these texts; others may work."""


class Provider(Protocol):
    @property
    def alive(self) -> bool:
        """False before `start`, and once the provider is known to have ended."""

    async def start(self) -> str:
        """Gets ready to embed, and returns the model's revision."""

    async def embed(self, texts: Sequence[str], *, urgent: bool) -> list[Any]:
        """One unchecked vector for each text. A request is waiting for an urgent call."""

    async def close(self) -> None: ...


def unit_vectors(rows: list[Any], count: int, dimensions: int | None) -> Vectors:
    """Checks a provider's answer and scales each vector to length one."""
    try:
        vectors = np.array(rows)
    except ValueError:
        raise RejectedError("the vectors differ in size") from None
    if vectors.ndim != 2 or len(vectors) != count or vectors.dtype.kind not in "fi":
        raise RejectedError("the reply does not hold one vector for each text")
    if dimensions not in (None, vectors.shape[1]):
        raise RejectedError("a vector has the wrong size")
    with np.errstate(over="ignore"):
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise RejectedError("a vector is zero or not finite")
    scaled: Vectors = (vectors / lengths).astype(np.float32)
    return scaled
