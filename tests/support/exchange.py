"""Reads files as `s3rm import` does, without a wiki; and runs the import against one."""

import base64
import json
from pathlib import Path

from s3rm.admin.exchange.importing import files
from s3rm.admin.exchange.importing.entries import Options, Reading
from s3rm.admin.exchange.importing.spool import Spool

SAMPLES = Path(__file__).parent.parent / "exchange" / "samples"
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


class Read:
    def __init__(self, *paths, **choices):
        options, self.said = Options(**choices), []
        reading = Reading(options, self.said.append)
        self.encodings = reading.encodings
        with Spool.temporary() as spool:
            for batch in files.batches(paths, reading):
                spool.add(batch, options)
            places = list(spool.read_back())
            self.lessons = [json.loads(line) for line in spool.lessons]
        self.refusals, self.skips = (
            [f"{p['place']}: {p['message']}" for p in places if p.get("status") == status]
            for status in ("refused", "skipped")
        )
        # Where a note lies is no part of its Lesson.
        for lesson in self.lessons:
            lesson.pop("note", None)
        self.notices = [notice for place in places for notice in place.get("notices", ())]

    @property
    def lesson(self):
        assert not self.refusals
        [lesson] = self.lessons
        return lesson

    @property
    def refusal(self):
        [refusal] = self.refusals
        return refusal


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def json_lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def parse_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def run_import(stack, folder, *args):
    """The finished process, and each record's outcome."""
    report = folder / "report.jsonl"
    result = stack.s3rm("import", *map(str, args), "--report", str(report))
    assert "Traceback" not in result.stderr
    return result, parse_lines(report.read_text()) if report.exists() else []


def statuses(outcomes):
    return [outcome["status"] for outcome in outcomes]
