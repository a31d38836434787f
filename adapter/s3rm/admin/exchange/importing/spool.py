"""Holds what was read on the disk, so that every file is checked before anything is saved."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from s3rm.admin.exchange.importing.decoding import UNREADABLE
from s3rm.admin.exchange.importing.entries import Entry, Options, Refused, Skipped
from s3rm.admin.exchange.importing.files import Batch
from s3rm.admin.exchange.importing.fitting import fit
from s3rm.admin.exchange.importing.limits import FileError
from s3rm.admin.exchange.importing.note_files import NoteFiles
from s3rm.lesson_schema import Json


@dataclass
class Spool:
    """Two files: `lessons` has a line for each entry, `places` for every record."""

    lessons: IO[bytes]
    places: IO[bytes]
    count: int = 0
    refused: int = 0
    skipped: int = 0
    has_notes: bool = False
    note_files: NoteFiles = field(default_factory=NoteFiles)

    @classmethod
    @contextmanager
    def temporary(cls, imported: Sequence[Path] = ()) -> Iterator["Spool"]:
        with tempfile.TemporaryFile() as lessons, tempfile.TemporaryFile() as places:
            yield cls(lessons, places, note_files=NoteFiles(imported))

    def __len__(self) -> int:
        return self.count + self.refused + self.skipped

    def add(self, batch: Batch, options: Options) -> None:
        name, read = batch
        marks = [(file, file.tell()) for file in (self.lessons, self.places)]
        counts = self.count, self.refused, self.skipped
        try:
            for entry in read():
                self._write(entry, options)
        except (FileError, OSError) as error:
            for file, mark in marks:
                file.seek(mark)
                file.truncate()
            self.count, self.refused, self.skipped = counts
            self._write(Refused(name, str(error)), options)

    def read_back(self) -> Iterator[Json]:
        for file in (self.lessons, self.places):
            file.flush()
            file.seek(0)
        return (json.loads(line) for line in self.places)

    def _write(self, entry: Entry | Refused | Skipped, options: Options) -> None:
        if isinstance(entry, Refused):
            self.refused += 1
            place: Json = {"place": entry.place, "status": "refused", "message": entry.reason}
        elif isinstance(entry, Skipped):
            self.skipped += 1
            place = {"place": entry.place, "status": "skipped", "message": entry.reason}
        else:
            self.count += 1
            note = {}
            if entry.note:
                self.has_notes = True
                note["note"] = self.note_files.describe(entry.note, entry)
            if not options.restore:
                fit(entry)
            line = json.dumps(entry.lesson | note, ensure_ascii=False, default=str)
            if UNREADABLE in line and not options.restore:
                entry.notices.append(f"It has unreadable characters, shown as {UNREADABLE}.")
            self.lessons.write(line.encode(errors="backslashreplace") + b"\n")
            place = {"place": entry.place, "notices": entry.notices}
        self.places.write(json.dumps(place).encode() + b"\n")
