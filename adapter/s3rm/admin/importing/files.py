"""Finds the files to import, and the reader for each."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from s3rm.admin.importing import (
    delimited,
    json_lines,
    json_values,
    limits,
    markdown,
    memory_graph,
    research_ledger,
)
from s3rm.admin.importing.decoding import TextFile
from s3rm.admin.importing.entries import Entries, Reading
from s3rm.admin.importing.limits import FileError
from s3rm.lesson_schema import Json

FORMATS = ("csv", "tsv", "xlsx", "jsonl", "markdown")

_IN_FOLDERS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".md": "markdown",
    ".markdown": "markdown",
}
# In a folder these are mostly something else. Excel saves "Unicode text" as .txt.
_WHEN_NAMED = {".json": "jsonl", ".txt": "csv", ".tab": "tsv"}
_LEDGER_IN_PROJECT = Path("data", "events")

# What to call it in a message, and how to read it. A FileError takes back all of its entries.
Batch = tuple[str, Callable[[], Entries]]


def batches(paths: Sequence[Path], reading: Reading) -> Iterator[Batch]:
    notes: list[Path] = []
    ledgers: dict[Path, list[TextFile]] = defaultdict(list)
    for root in paths:
        for path in _files(root, reading):
            try:
                kind = _format(path, reading)
                if kind == "markdown":
                    notes.append(path)
                elif kind == "xlsx":
                    yield str(path), partial(_workbook, path, reading)
                elif kind != "jsonl":
                    yield str(path), partial(delimited.read, path, reading)
                else:
                    yield from _json(path, reading, ledgers[root])
            except (FileError, OSError) as error:
                yield str(path), partial(_failed, error)
    for root, texts in ledgers.items():
        if texts:
            yield str(root), partial(research_ledger.read, texts, reading)
    if notes:
        yield "The notes", partial(markdown.read, notes, reading)


def _json(path: Path, reading: Reading, ledger: list[TextFile]) -> Iterator[Batch]:
    text = reading.text_file(path)
    first = _first_record(text)
    if {"previous_hash", "sequence", "lesson"} <= first.keys():
        raise FileError("It is a history ledger. Import an export made with --format jsonl.")
    if reading.options.restore:
        yield str(path), partial(json_lines.restore, text)
    elif research_ledger.recognises(first):
        ledger.append(text)
    elif research_ledger.is_source_register(first):
        reading.say(f"{path}: skipped, as it only lists a ledger's files.")
    else:
        reader = memory_graph if memory_graph.recognises(first) else json_lines
        yield str(path), partial(reader.read, text, reading)


def _first_record(text: TextFile) -> Json:
    records = json_values.records(text)
    return next((each.values for each in records if isinstance(each, json_values.Record)), {})


def _workbook(path: Path, reading: Reading) -> Entries:
    # openpyxl takes longer to load than most files take to read.
    from s3rm.admin.importing import workbooks

    return workbooks.read(path, reading)


def _failed(error: Exception) -> Entries:
    raise error


def _format(path: Path, reading: Reading) -> str:
    if not path.is_file():
        raise FileError("It is not a regular file. Save the data to one first.")
    if path.stat().st_size > limits.FILE_BYTES:
        raise FileError(
            f"It is larger than the limit of {limits.FILE_BYTES // limits.MEBIBYTE} MiB. Split it."
        )
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise FileError("It is an old or encrypted Office file. Save it as plain xlsx or CSV.")
    kind = reading.options.format or (_IN_FOLDERS | _WHEN_NAMED).get(path.suffix.lower())
    if start == b"PK\x03\x04":
        kind = "xlsx"
    if reading.options.restore and kind not in ("jsonl", None):
        raise FileError("--restore takes only an export made with --format jsonl.")
    if kind is None and not reading.options.restore:
        raise FileError(f"Its name does not tell its format. Add --format {'|'.join(FORMATS)}.")
    return kind or "jsonl"


def _files(root: Path, reading: Reading) -> list[Path]:
    if not root.is_dir():
        return [root]
    if (root / _LEDGER_IN_PROJECT / "daily").is_dir():
        reading.say(f"{root} is a research project: only its ledger is read, not its documents.")
        root /= _LEDGER_IN_PROJECT
    found: list[Path] = []
    skipped: list[Path] = []
    for folder, folders, names in os.walk(root, onerror=_failed):
        # Hidden files, Excel's lock files, and what macOS adds to a zip.
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        for path in (Path(folder, name) for name in names if not name.startswith((".", "~$"))):
            kind = _IN_FOLDERS.get(path.suffix.lower())
            # A link could publish a file from outside the folder.
            wanted = kind and reading.options.format in (None, kind) and not path.is_symlink()
            (found if wanted else skipped).append(path)
    if skipped:
        some = limits.some_of([path.relative_to(root) for path in sorted(skipped)])
        reading.say(f"{root}: skipped {len(skipped)} link(s) or file(s) of other types: {some}")
    return sorted(found)
