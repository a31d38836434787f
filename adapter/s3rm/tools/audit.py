"""`audit_lessons`."""

from collections.abc import Iterator

from s3rm.lesson_schema import EVIDENCE, RELATION, SYMMETRIC_RELATIONS, Json
from s3rm.mirror.store import LessonStore, StoredLesson
from s3rm.tools import schemas
from s3rm.tools.arguments import invalid
from s3rm.tools.paging import Page, page_schema, scan_members
from s3rm.tools.schemas import INTEGER, LESSON_ID, SHA256, STRING, array, closed, nullable, unlisted
from s3rm.tools.tool import Services, Tool

_MAX_EXPECTATIONS = 50
_MAX_INNER = 8
_LESSON_CHECKS = {"revision_id": schemas.REVISION_ID, "content_digest": SHA256}
_EVIDENCE_CHECKS = {
    "evidence_digest": SHA256,
    "url": STRING,
    # Old evidence may be expected to have a basis that no tool offers.
    "verification_basis": unlisted(EVIDENCE["verification_basis"]),
}


async def _audit(services: Services, arguments: Json) -> Json:
    expectations, store = arguments["expectations"], services.store
    ids = [expectation["lesson_id"] for expectation in expectations]
    if repeats := [index for index, each in enumerate(ids) if each in ids[:index]]:
        raise invalid([f"expectations[{index}].lesson_id: repeats an ID" for index in repeats])
    cursor = services.cursors.open(AUDIT_LESSONS.name, arguments)
    await services.follower.catch_up()
    pages = (store.get(each) or store.unreadable.get(each) for each in ids)
    revisions = [page.revision_id if page else None for page in pages]
    cursor.require(revisions)
    items = []
    for index in range(len(ids))[cursor.offset :][: arguments["limit"]]:
        mismatches = list(_mismatches(store, expectations[index]))
        items.append(
            {
                "index": index,
                "lesson_id": ids[index],
                "ok": not mismatches,
                "revision_id": revisions[index],
                "mismatches": mismatches,
            }
        )
    page = Page(cursor, items, len(ids), lambda _: revisions)
    return page.result(services.budget, scan_members(len(ids), _MAX_EXPECTATIONS))


def _mismatches(store: LessonStore, expectation: Json) -> Iterator[Json]:
    lesson_id = expectation["lesson_id"]
    entry = store.get(lesson_id)
    if entry is None:
        state = "unreadable" if lesson_id in store.unreadable else None
        yield _mismatch("lesson", None, lesson_id, state)
        return
    for name in _LESSON_CHECKS:
        if name in expectation and expectation[name] != getattr(entry, name):
            yield _mismatch(name, None, expectation[name], getattr(entry, name))
    if evidence := expectation.get("evidence"):
        yield from _evidence_mismatches(entry, evidence)
    if relations := expectation.get("relations"):
        stored = {
            (link.relation, link.other)
            for link in store.links(entry)
            if link.direction == "outgoing" or link.relation in SYMMETRIC_RELATIONS
        }
        for index, each in enumerate(relations):
            if (each["relation"], each["to_lesson"]) not in stored:
                yield _mismatch("relation", index, f"{each['relation']} {each['to_lesson']}", None)


def _evidence_mismatches(entry: StoredLesson, expectations: list[Json]) -> Iterator[Json]:
    citations = {citation["evidence_id"]: citation for citation in entry.lesson()["citations"]}
    for index, expected in enumerate(expectations):
        stored = citations.get(expected["evidence_id"])
        if stored is None:
            yield _mismatch("evidence", index, expected["evidence_id"], None)
            continue
        for name in _EVIDENCE_CHECKS:
            if name in expected and expected[name] != stored[name]:
                yield _mismatch(name, index, expected[name], stored[name])


def _mismatch(check: str, index: int | None, expected: object, actual: object) -> Json:
    return {"check": check, "index": index, "expected": expected, "actual": actual}


_EXPECTATION = closed(
    {"lesson_id": LESSON_ID},
    {
        **_LESSON_CHECKS,
        "evidence": array(
            closed({"evidence_id": unlisted(EVIDENCE["evidence_id"])}, _EVIDENCE_CHECKS),
            maxItems=_MAX_INNER,
        ),
        "relations": array(
            closed({"relation": RELATION["relation"], "to_lesson": LESSON_ID}), maxItems=_MAX_INNER
        ),
    },
)
_MISMATCH = closed(
    {
        "check": STRING,
        "index": nullable(INTEGER),
        "expected": nullable(STRING, INTEGER),
        "actual": nullable(STRING, INTEGER),
    }
)

AUDIT_LESSONS = Tool(
    name="audit_lessons",
    description=(
        f"Check that up to {_MAX_EXPECTATIONS} Lessons you cited or wrote are stored as you "
        f"expect (max {_MAX_INNER} per inner list). Compares stored values; does not judge truth."
    ),
    input_schema=closed(
        {"expectations": array(_EXPECTATION, minItems=1, maxItems=_MAX_EXPECTATIONS)},
        {"limit": schemas.page_size(schemas.MAX_PAGE), "cursor": schemas.CURSOR},
    ),
    output_schema=page_schema(
        closed(
            {
                "index": INTEGER,
                "lesson_id": STRING,
                "ok": schemas.BOOLEAN,
                "revision_id": nullable(INTEGER),
                "mismatches": array(_MISMATCH),
            }
        )
    ),
    run=_audit,
)
