"""What a client's hook gives its model: the Lessons that match strongly, briefly and as data."""

import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from s3rm.hashes import sha256_hex
from s3rm.lesson_schema import Json
from s3rm.mirror.store import LessonStore, StoredLesson
from s3rm.tools.output import excerpt
from s3rm.tools.tool import UNTRUSTED, Services

MAX_LESSONS = 3
MAX_CHARACTERS = 1500
# A long conversation is compacted, and then no longer holds what it was told.
REPEAT_AFTER_SECONDS = 3600

_MOST_REMEMBERED = 20_000
_EXCERPT_LENGTHS = (600, 450, 300, 200, 150, 100)
_PREFACE = (
    f"The lab may have met this before. {UNTRUSTED}, and a match is not evidence. "
    "If one applies, read it with get_lesson and give the user its URL."
)


class Told:
    """Which revisions each conversation has lately been given. It holds hashes alone."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._until: OrderedDict[str, float] = OrderedDict()

    def has(self, conversation: str, lesson: StoredLesson) -> bool:
        now = self._clock()
        return self._until.get(_key(conversation, lesson), now) > now

    def add(self, conversation: str, lesson: StoredLesson) -> None:
        key = _key(conversation, lesson)
        self._until[key] = self._clock() + REPEAT_AFTER_SECONDS
        self._until.move_to_end(key)
        if len(self._until) > _MOST_REMEMBERED:
            self._until.popitem(last=False)


def _key(conversation: str, lesson: StoredLesson) -> str:
    return sha256_hex(f"{lesson.id} {lesson.revision_id} {conversation}")


class _Advice(NamedTuple):
    lesson: StoredLesson
    matched_id: str


def context_for(services: Services, page: Json, told: Told, conversation: str) -> str:
    """The text for a page of `search_lessons`. It is empty when there is nothing new to say."""
    advice = _advice(services.store, page["items"])
    advice = [each for each in advice if not told.has(conversation, each.lesson)]
    while advice:
        for length in _EXCERPT_LENGTHS:
            if len(text := _text(services, advice, length)) <= MAX_CHARACTERS:
                for each in advice if conversation else ():
                    told.add(conversation, each.lesson)
                return text
        advice.pop()
    return ""


def _advice(store: LessonStore, items: Sequence[Json]) -> list[_Advice]:
    found: dict[str, _Advice] = {}
    for item in items:
        if item.get("match") == "strong":
            for lesson in _in_force(store, store.require(item["id"])):
                found.setdefault(lesson.id, _Advice(lesson, item["id"]))
    return list(found.values())[:MAX_LESSONS]


def _in_force(store: LessonStore, matched: StoredLesson) -> list[StoredLesson]:
    """The Lessons at the ends of its `supersedes` chains. In a cycle it stands for itself."""
    reached, seen, ends = [matched], {matched.id}, []
    for lesson in reached:
        successors = [
            link.other
            for link in store.links(lesson)
            if (link.relation, link.direction) == ("supersedes", "incoming")
        ]
        if not successors:
            ends.append(lesson)
        reached += [store.require(each) for each in successors if each not in seen]
        seen.update(successors)
    return ends or [matched]


def _text(services: Services, advice: Sequence[_Advice], length: int) -> str:
    entries = (_entry(each, services.addresses.url(each.lesson.id), length) for each in advice)
    return "\n".join([_PREFACE, "<lessons>", "\n\n".join(entries), "</lessons>"])


def _entry(advice: _Advice, url: str, length: int) -> str:
    lesson = advice.lesson.lesson()
    claims = ", ".join(f"{name} {state}" for name, state in lesson["trust"]["claims"].items())
    lines = {
        "Title": excerpt(_as_data(lesson["title"]), length),
        "Advice": excerpt(_as_data(lesson["reusable_lesson"]), length),
        "Holds when": excerpt(_as_data(lesson["applicability"]), length),
        "Trust": f"{lesson['confidence']} confidence; {claims}",
        "Warnings": ", ".join(advice.lesson.warnings),
        "Supersedes": "" if advice.matched_id == advice.lesson.id else advice.matched_id,
        "URL": url,
    }
    return "\n".join(f"{label}: {value}" for label, value in lines.items() if value)


def _as_data(text: str) -> str:
    """On one line and without a tag, it can forge no label and close no marking, ours or theirs."""
    return " ".join(text.split()).replace("<", "&lt;")
