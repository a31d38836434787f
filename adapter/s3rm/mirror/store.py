"""Lessons in memory, with the indexes that replies need."""

import json
import sys
from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from s3rm.errors import ToolError
from s3rm.json_text import compact
from s3rm.lesson_schema import SYMMETRIC_RELATIONS, Json


class Link(NamedTuple):
    """A relation as one of its ends sees it."""

    other: str
    relation: str
    direction: str
    note: str


@dataclass(frozen=True, slots=True)
class StoredLesson:
    """One readable Lesson. What filters read stands ready; the text is packed, to save memory."""

    id: str
    revision_id: int
    content_digest: str
    # All its flags, those that other Lessons cause included.
    own_flags: tuple[str, ...]
    confidence: str
    author: str
    record_origin: str
    review_state: str
    created_at: float
    updated_at: float
    has_evidence: bool
    outgoing: tuple[Link, ...]
    packed: bytes
    warnings: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    on_behalf_of: str = ""

    @classmethod
    def from_change(cls, change: Json) -> "StoredLesson":
        lesson, trust = change["lesson"], change.get("trust", {})
        return cls(
            id=change["id"],
            revision_id=change["revision_id"],
            content_digest=change["content_digest"],
            own_flags=tuple(change["flags"]),
            confidence=sys.intern(lesson["confidence"]),
            author=sys.intern(lesson["author"]),
            record_origin=sys.intern(lesson["record_origin"]),
            review_state=sys.intern(lesson["review_state"]),
            created_at=datetime.fromisoformat(lesson["created_at"]).timestamp(),
            updated_at=datetime.fromisoformat(lesson["updated_at"]).timestamp(),
            has_evidence=bool(lesson["citations"]),
            outgoing=tuple(
                Link(each["to_lesson"], sys.intern(each["relation"]), "outgoing", each["note"])
                for each in lesson["relations"]
            ),
            packed=compact(lesson | {"trust": trust}).encode(),
            warnings=tuple(map(sys.intern, trust.get("warnings", ()))),
            topics=tuple(map(sys.intern, lesson.get("topics", ()))),
            on_behalf_of=sys.intern(lesson.get("on_behalf_of", "")),
        )

    def lesson(self) -> Json:
        """A fresh copy of its fields and its `trust`, which the caller may change."""
        lesson: Json = json.loads(self.packed)
        return lesson


class Unreadable(NamedTuple):
    revision_id: int
    problem: str


class LessonStore:
    def __init__(self) -> None:
        self.unreadable: dict[str, Unreadable] = {}
        self._entries: dict[str, StoredLesson] = {}
        self._seen: set[str] = set()
        self._oldest_first: list[StoredLesson] = []
        self._incoming: dict[str, set[Link]] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, lesson_id: str) -> bool:
        return lesson_id in self._entries

    def has_seen(self, lesson_id: str) -> bool:
        """Whether the feed has named it, in any state."""
        return lesson_id in self._seen

    def get(self, lesson_id: str) -> StoredLesson | None:
        return self._entries.get(lesson_id)

    def require(self, lesson_id: str) -> StoredLesson:
        if entry := self.get(lesson_id):
            return entry
        if page := self.unreadable.get(lesson_id):
            raise ToolError(
                "not_found",
                f"lesson_id: the page of {lesson_id} is unreadable at revision {page.revision_id}. "
                f"Ask a person to repair it in the wiki. {page.problem}",
            )
        raise ToolError(
            "not_found", f"lesson_id: there is no Lesson {lesson_id}. Find IDs with search_lessons."
        )

    def newest_first(self) -> Iterator[StoredLesson]:
        return reversed(self._oldest_first)

    def flags(self, entry: StoredLesson) -> list[str]:
        return list(entry.own_flags)

    def links(self, entry: StoredLesson) -> list[Link]:
        """Outgoing in page order, then incoming by ID. A symmetric pair counts once."""
        mutual = {link[:2] for link in entry.outgoing if link.relation in SYMMETRIC_RELATIONS}
        incoming = (link for link in self._incoming.get(entry.id, ()) if link[:2] not in mutual)
        return [*entry.outgoing, *sorted(incoming)]

    def add(self, entry: StoredLesson) -> None:
        self.remove(entry.id)
        self._entries[entry.id] = entry
        insort(self._oldest_first, entry, key=_recency)
        for target, link in _seen_from_targets(entry):
            self._incoming.setdefault(target, set()).add(link)

    def remove(self, lesson_id: str) -> None:
        self._seen.add(lesson_id)
        self.unreadable.pop(lesson_id, None)
        entry = self._entries.pop(lesson_id, None)
        if entry is None:
            return
        del self._oldest_first[bisect_left(self._oldest_first, _recency(entry), key=_recency)]
        for target, link in _seen_from_targets(entry):
            self._incoming[target].discard(link)

    def clear(self) -> None:
        self.unreadable.clear()
        self._entries.clear()
        self._seen.clear()
        self._oldest_first.clear()
        self._incoming.clear()


def _recency(entry: StoredLesson) -> tuple[float, int, str]:
    return entry.updated_at, entry.revision_id, entry.id


def _seen_from_targets(entry: StoredLesson) -> Iterator[tuple[str, Link]]:
    for link in entry.outgoing:
        yield link.other, link._replace(other=entry.id, direction="incoming")
