"""The compact forms of what the adapter holds: one Lesson in memory, and rows for a saved copy."""

import json
import zlib
from collections.abc import Iterable
from typing import Any, TypeAlias

from s3rm.json_text import compact
from s3rm.lesson_schema import CLAIM_FIELDS, EVIDENCE, FIELDS, RELATION, VERIFICATION, Json

Table: TypeAlias = Iterable[tuple[Any, bytes | memoryview]]
"""Rows to save: each is a JSON value and some bytes. Another thread may read them later."""
SavedTable: TypeAlias = Iterable[tuple[Any, bytes]]

# A Lesson is too short to repeat its own field names, so the compressor is told them.
_NAMES = [dict.fromkeys(each, "") for each in (VERIFICATION, RELATION, EVIDENCE, FIELDS)]
_TRUST = {"claims": dict.fromkeys(CLAIM_FIELDS, "unchecked"), "warnings": [], "because": []}
_USUAL = compact([*_NAMES, {"trust": _TRUST}]).encode()


def pack(lesson: Json) -> bytes:
    compressor = zlib.compressobj(zdict=_USUAL)
    return compressor.compress(compact(lesson).encode()) + compressor.flush()


def unpack(packed: bytes) -> Json:
    """Also takes plain JSON, which is how release 1 packed."""
    if not packed.startswith(b"{"):
        packed = zlib.decompressobj(zdict=_USUAL).decompress(packed)
    lesson: Json = json.loads(packed)
    return lesson
