"""Markdown notes, basic-memory's and Notion's among them: each file becomes a Lesson."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from s3rm.admin.exchange.importing import links, privacy, rows
from s3rm.admin.exchange.importing.dates import Dates
from s3rm.admin.exchange.importing.entries import Entries, Entry, Reading, Refused, Skipped, made_id
from s3rm.admin.exchange.importing.limits import FileError, RowError, quoted
from s3rm.admin.exchange.importing.notes import references
from s3rm.admin.exchange.importing.notes.cells import Cells
from s3rm.admin.exchange.importing.notes.index import Index, is_no_note
from s3rm.admin.exchange.importing.notes.note import Note
from s3rm.admin.exchange.importing.notes.references import Reference
from s3rm.lesson_schema import Json


def read(paths: Sequence[Path], reading: Reading) -> Entries:
    """Reads each note twice, and holds only their names and links in between."""
    dates = Dates(reading.options, lambda: _dates_in(paths, reading))
    graph = _Graph()
    for path in paths:
        note, entry = _read(path, reading, dates)
        if note and isinstance(entry, Entry):
            graph.add(note, entry, references.of(note, reading.options))
    graph.resolve()
    for path in paths:
        _, entry = _read(path, reading, dates)
        if isinstance(entry, Entry):
            graph.relate(path, entry)
        yield entry


def _dates_in(paths: Sequence[Path], reading: Reading) -> Iterator[str]:
    for path in paths:
        with suppress(FileError, RowError, OSError):
            yield from Cells(Note.read(path, reading), reading).stated_dates()


def _read(
    path: Path, reading: Reading, dates: Dates
) -> tuple[Note | None, Entry | Refused | Skipped]:
    try:
        note = Note.read(path, reading)
        cells = Cells(note, reading)
        marks = [] if note.is_exported else note.properties + note.mentions
        row = privacy.withheld(str(path), marks, reading.options, is_note=True) or cells.row(dates)
        entry = row if isinstance(row, Skipped) else rows.entry(row, reading.options, dates)
    except (FileError, RowError, OSError) as error:
        return None, Refused(str(path), str(error))
    if not isinstance(entry, Entry):
        return note, entry
    if note.permalink and isinstance(entry.lesson["id"], dict):
        entry.lesson["id"] = made_id(note.permalink.rpartition("/")[2], f"note {note.permalink}")
    notices = cells.notices + entry.notices
    return note, replace(entry, notices=notices, note=None if note.is_exported else path)


class _Graph:
    """The links between the notes. "Superseded by" makes a relation on the other note."""

    def __init__(self) -> None:
        self._index = Index()
        self._ids: dict[Path, Json | str] = {}
        self._references: list[tuple[Path, Reference]] = []
        self._relations: dict[Path, list[tuple[str, Json | str, str]]] = defaultdict(list)
        self._unresolved: dict[Path, dict[str, Reference]] = defaultdict(dict)

    def add(self, note: Note, entry: Entry, found: list[Reference]) -> None:
        self._index.add(note, entry.lesson["title"])
        self._ids[note.path] = entry.lesson["id"]
        self._references += ((note.path, each) for each in found)

    def resolve(self) -> None:
        # A note's own wording comes before what the other note says of it.
        for path, each in sorted(self._references, key=lambda pair: pair[1].is_passive):
            if other := self._index.find(each.target, path):
                start, end = (other, path) if each.is_passive else (path, other)
                wording = "" if each.is_passive else each.wording
                self._relations[start].append((each.relation, self._ids[end], wording))
            elif each.relation == "supersedes" or not is_no_note(each.target):
                self._unresolved[path].setdefault(each.target, each)

    def relate(self, path: Path, entry: Entry) -> None:
        links.relate(entry, self._relations.get(path, ()))
        for each in self._unresolved.get(path, {}).values():
            entry.notices.append(
                f"Its link {quoted(each.wording)} to {quoted(each.target)} stays as text: "
                "no imported note has that name, or several do."
            )
