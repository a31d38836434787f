"""Hands the spooled Lessons to the wiki, and says what became of each record."""

from collections.abc import Iterator

from s3rm.admin.exchange.importing.spool import Spool
from s3rm.admin.instance import streaming
from s3rm.admin.instance.installation import Installation
from s3rm.lesson_schema import Json

_TAKEN = (
    "Lesson {id} exists with other text. Edit that Lesson, give this record an ID of its own, "
    "or, if an earlier import made the Lesson from this record, add --update."
)


def outcomes(installation: Installation, spool: Spool, *flags: str) -> Iterator[Json]:
    """One for each record, in order; then one for each relation that has no target."""
    places = spool.read_back()
    if not spool.count:
        yield from places
        return
    flags += ("--notes",) if spool.has_notes else ()
    reports = streaming.records(installation, "importLessons", *flags, stdin=spool.lessons)
    for place in places:
        yield place if "status" in place else _outcome(place, next(reports))
    yield from reports


def _outcome(place: Json, report: Json) -> Json:
    status, lesson_id = report["status"], report["id"]
    outcome = {"place": place["place"], "status": status, "id": lesson_id}
    if status == "created" or "changes" in report:
        details = {name: report[name] for name in ("changes", "kept", "lesson") if name in report}
        notices = [*place["notices"], *report.get("notices", ())]
        status = "changed" if status == "exists" else status
        return outcome | details | {"status": status, "notices": notices}
    if status == "refused":
        return outcome | {"message": report["message"]}
    if report["match"] == "different":
        return outcome | {"status": "refused", "message": _TAKEN.format(id=lesson_id)}
    return outcome | {"status": "deleted" if report["match"] == "deleted" else "exists"}
