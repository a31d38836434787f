"""Tells what its author did not mean to publish."""

from collections.abc import Iterable
from typing import Any

from s3rm.admin.exchange.importing import topics
from s3rm.admin.exchange.importing.columns import field_of, name_key
from s3rm.admin.exchange.importing.entries import Options, Skipped
from s3rm.admin.exchange.importing.limits import quoted
from s3rm.admin.exchange.importing.text import as_text

OPTION = "--include-private"
STATUS = ("status", "상태")
WORDS = {"private", "draft", "confidential", "비공개", "초안", "대외비"}

_YES = {"true", "yes", "y", "on", "1", "예", "네"}
_NO = {"false", "no", "n", "off", "0", "아니요", "아니오"}
# The values under which a name marks a record.
_FLAGS = dict.fromkeys(WORDS, _YES) | dict.fromkeys(("publish", "public", "공개"), _NO)
# In a table, these are mostly about its subject: a paper that is a draft, or not yet published.
_NOTE_MARKS = (
    _FLAGS
    | dict.fromkeys(("published", "dgpublish", "share"), _NO)
    | dict.fromkeys((*STATUS, "visibility", "topics"), WORDS)
)


def is_mark(name: str) -> bool:
    return name_key(name) in _NOTE_MARKS


def withheld(
    place: str, values: Iterable[tuple[str, Any]], options: Options, *, is_note: bool = False
) -> Skipped | None:
    marks = _NOTE_MARKS if is_note else _FLAGS
    for name, value in () if options.include_private else values:
        if marking := marks.get("topics" if field_of(name) == "topics" else name_key(name)):
            for word in topics.named_in([value]):
                if name_key(word) in marking:
                    return skipped(place, f"It is marked {quoted(f'{as_text(name)}: {word}')}.")
    return None


def skipped(place: str, why: str) -> Skipped:
    return Skipped(place, f"{why} {OPTION} imports it.")
