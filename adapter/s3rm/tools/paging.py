"""Turns an ordered list into one page that fits the output limit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from s3rm.json_text import compact
from s3rm.lesson_schema import Json
from s3rm.mirror.store import StoredLesson
from s3rm.tools.cursors import Cursor
from s3rm.tools.output import Budget
from s3rm.tools.projection import LISTS, asked_alone, list_item
from s3rm.tools.schemas import BOOLEAN, INTEGER, STRING, array, closed, nullable
from s3rm.tools.tool import Services

CONTINUATION = {"has_more": BOOLEAN, "next_cursor": nullable(STRING)}
LIMIT_MARKS = {"page_limited_by_output": BOOLEAN, "output_truncated": BOOLEAN}
WITHIN_LIMIT = dict.fromkeys(LIMIT_MARKS, False)


def page_schema(item: Json, own_members: Mapping[str, Json] | None = None) -> Json:
    scan = {"partial": BOOLEAN, "scanned": INTEGER, "scan_limit": INTEGER}
    return closed(
        {"items": array(item), "returned": INTEGER, **CONTINUATION, **scan, **LIMIT_MARKS},
        own_members,
    )


def scan_members(scanned: int, scan_limit: int, *, partial: bool = False) -> Json:
    return {"partial": partial, "scanned": scanned, "scan_limit": scan_limit}


@dataclass(frozen=True)
class Page:
    """The items from a cursor on. `state(end)` is what must hold to go on from `end`."""

    cursor: Cursor
    items: list[Json]
    total: int
    state: Callable[[int], object]

    def continuation(self, count: int) -> Json:
        end = self.cursor.offset + count
        more = end < self.total
        cursor = self.cursor.moved_to(end, self.state(end)) if more else None
        return {"has_more": more, "next_cursor": cursor}

    def result(self, budget: Budget, members: Json, whole: Sequence[str] = ()) -> Json:
        def build(count: int) -> Json:
            return {
                "items": self.items[:count],
                "returned": count,
                **self.continuation(count),
                **members,
                **WITHIN_LIMIT,
                "page_limited_by_output": count < len(self.items),
            }

        result = budget.largest(build, 1, len(self.items))
        if result is None and self.items:
            result = _with_smaller_item(budget, build(1), whole)
        if result is None:
            raise budget.too_large("Ask for less in one call.")
        return result


def _with_smaller_item(budget: Budget, result: Json, whole: Sequence[str]) -> Json | None:
    """Drops entries from the ends of the item's lists, then shortens its text."""
    item = result["items"][0]

    def build(count: int) -> Json:
        kept = {name: item[name][:count] for name in LISTS if name in item}
        return {**result, "items": [{**item, **kept}], "output_truncated": True}

    longest = max(len(item.get(name, ())) for name in LISTS)
    return (
        budget.largest(build, 1, longest)
        or budget.shortened(build(1), last=whole)
        or budget.shortened(build(0))
    )


class Row(NamedTuple):
    entry: StoredLesson
    members: Json

    def identity(self) -> tuple[object, ...]:
        return self.entry.id, self.members.get("relation"), self.members.get("direction")


class LessonList:
    """One request for a list of Lessons."""

    def __init__(self, services: Services, tool: str, arguments: Json) -> None:
        self._services = services
        self._arguments = arguments
        self._cursor = services.cursors.open(tool, arguments)
        # One more than this page ends with, to know whether another follows.
        self.rows_needed: int = self._cursor.offset + arguments["limit"] + 1

    def page(self, rows: Sequence[Row], members: Json, order: object = None) -> Json:
        """Builds the reply. Its cursor holds while `order` and the rows served stay the same."""

        def state(end: int) -> object:
            return order, [row.identity() for row in rows[:end]]

        self._cursor.require(state(self._cursor.offset))
        items = list(self._items(rows[self._cursor.offset : self.rows_needed - 1]))
        page = Page(self._cursor, items, len(rows), state)
        return page.result(self._services.budget, members, asked_alone(self._arguments))

    def _items(self, rows: Sequence[Row]) -> Iterator[Json]:
        """Yields items up to the first that has no room, which shows that the page was cut."""
        room = self._services.budget.max_bytes
        for row in rows:
            item = {**list_item(self._services.store, row.entry, self._arguments), **row.members}
            yield item
            if room < 0:
                return
            room -= len(compact(item))
