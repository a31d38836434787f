"""Markdown notes, basic-memory's among them: each file becomes a Lesson."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from s3rm.admin.exchange.importing import front_matter, limits, links, rows
from s3rm.admin.exchange.importing.columns import LESSON, Columns, field_named, name_key
from s3rm.admin.exchange.importing.dates import Dates
from s3rm.admin.exchange.importing.entries import Entries, Entry, Reading, Refused, made_id
from s3rm.admin.exchange.importing.limits import FileError, RowError
from s3rm.admin.exchange.importing.text import as_text
from s3rm.lesson_schema import CORE_FIELDS, Json

# Only what divides a note, which a heading in a list or a quote does not.
_PARSER = MarkdownIt("zero").enable(["code", "fence", "heading"]).disable("inline")
# The parser holds far more for a line than its text, so later lines count as plain text.
_PARSED_LINES = 50_000
_LONGEST_HEADING = 301
_UNDERLINED_TITLE = re.compile(r"\A\s*(\S.*)\n=+[ \t]*$", re.MULTILINE)
_EXPORTED_TEXT = re.compile(r"(`{3,})text\n(.*)\n\1", re.DOTALL)
# basic-memory's "- requires [[Another note]] (why)".
_TYPED_LINK = re.compile(
    r"""[ \t]*[-*+] +("[^"]+"|'[^']+'|[^\s\[]+) +\[\[([^\]|#]++)[^\]]*+\]\](?: *\((.*)\))? *"""
)


def read(paths: Sequence[Path], reading: Reading) -> Entries:
    """Reads all notes at once, because they link to each other."""
    dates = Dates(reading.options, lambda: rows.dates_in(_rows(paths, reading)))
    ids: dict[str, Json | str | None] = {}
    for path in paths:
        note, entry = _read(path, reading, dates)
        if note and isinstance(entry, Entry):
            for name in {entry.lesson["title"], note.permalink, path.stem} - {""}:
                # A name that two notes share links to neither.
                known = ids.setdefault(name_key(name), entry.lesson["id"])
                ids[name_key(name)] = known if known == entry.lesson["id"] else None
    for path in paths:
        note, entry = _read(path, reading, dates)
        if note and isinstance(entry, Entry):
            found = [
                (links.meaning(label, reading.options), ids.get(name_key(target)), wording)
                for label, target, wording in note.links()
            ]
            links.relate(entry, found)
        yield entry


def _rows(paths: Sequence[Path], reading: Reading) -> rows.Rows:
    for path in paths:
        with suppress(FileError, RowError, OSError):
            yield _Note.read(path, reading).row(reading)


def _read(path: Path, reading: Reading, dates: Dates) -> tuple["_Note | None", Entry | Refused]:
    try:
        note = _Note.read(path, reading)
        entry = rows.entry(note.row(reading), reading.options, dates)
    except (FileError, RowError, OSError) as error:
        return None, Refused(str(path), str(error))
    if isinstance(entry, Entry) and note.permalink and isinstance(entry.lesson["id"], dict):
        entry.lesson["id"] = made_id(note.permalink.rpartition("/")[2], f"note {note.permalink}")
    return note, entry


@dataclass(frozen=True)
class _Section:
    """A part of a note. Its heading is empty unless it names a field."""

    heading: str
    source: str

    @property
    def text(self) -> str:
        return (self.source.partition("\n")[2] if self.heading else self.source).strip()


@dataclass(frozen=True)
class _Note:
    path: Path
    matter: Json
    body: str

    @classmethod
    def read(cls, path: Path, reading: Reading) -> "_Note":
        if path.stat().st_size > limits.RECORD_CHARACTERS:
            raise FileError(limits.too_long("The note"))
        matter, body = front_matter.split(reading.text_file(path).read())
        if len(matter) > limits.COLUMNS:
            raise FileError(f"Its front matter has more than the limit of {limits.COLUMNS} keys.")
        return cls(path, matter, _UNDERLINED_TITLE.sub(r"# \1", body, count=1).strip())

    @property
    def permalink(self) -> str:
        return as_text(self.matter.get("permalink"))

    def links(self) -> Iterator[tuple[str, str, str]]:
        if "[[" not in self.body:
            return
        code = {number for _, lines in _blocks(self.body, "fence") for number in lines}
        for number, line in enumerate(self.body.split("\n")):
            if number not in code and (link := _TYPED_LINK.fullmatch(line[:2000])):
                label = link[1].strip("\"'")
                yield label, link[2], f"{label}: {link[3]}" if link[3] else label

    def row(self, reading: Reading) -> rows.Row:
        """A note with a part for the lesson is split into fields. Any other is the lesson."""
        cells, body = self._titled(reading)
        sections = _sections(body, reading)
        exported = Columns.of(list(self.matter), reading).exported
        split = [
            (each.heading, _unfenced(each.text) if exported else each.text) for each in sections
        ]
        if LESSON in Columns.of([name for name, _ in cells + split], reading).fields:
            cells += split
        else:
            ignored = {name_key(name) for name in reading.options.ignored}
            kept = [each for each in sections if name_key(each.heading) not in ignored]
            cells.append((LESSON, "\n".join(each.source for each in kept)))
        names, values = zip(*cells, strict=True)
        return rows.Row(str(self.path), Columns.of(names, reading), values)

    def _titled(self, reading: Reading) -> tuple[list[tuple[str, Any]], str]:
        """The front matter with a title, and the body without a heading that only repeats it."""
        cells = list(self.matter.items())
        first, _, rest = self.body.partition("\n")
        heading = next((text for _, level, text in _headings(first) if level == 1), "")
        if _names_field(heading, reading):
            heading = ""
        columns = Columns.of(list(self.matter), reading)
        stated = rows.Row("", columns, list(self.matter.values())).short("title")
        if not stated:
            cells = [(name, value) for name, value in cells if as_text(value)]
            cells.append(("title", heading or self.path.stem))
        repeats = not stated or name_key(stated) == name_key(heading) or columns.exported
        return cells, rest if heading and repeats and rest.strip() else self.body


def _blocks(text: str, kind: str) -> Iterator[tuple[SyntaxTreeNode, range]]:
    """The blocks of one kind, each with the numbers of its lines."""
    start = "\n".join(text.split("\n", _PARSED_LINES)[:_PARSED_LINES])
    for block in SyntaxTreeNode(_PARSER.parse(start)).children:
        if block.type == kind and block.map:
            yield block, range(*block.map)


def _headings(text: str) -> Iterator[tuple[int, int, str]]:
    """The line, level and text of each heading."""
    for block, lines in _blocks(text, "heading"):
        words = block.children[0].content
        if 0 < len(words) <= _LONGEST_HEADING:
            yield lines.start, len(block.markup), words


def _names_field(heading: str, reading: Reading) -> bool:
    chosen = map(name_key, reading.options.named_columns)
    fit = field_named(heading)
    return bool(fit and fit[0] in CORE_FIELDS) or name_key(heading) in chosen


def _sections(body: str, reading: Reading) -> list[_Section]:
    """Divides a note at its headings. A deeper one divides only if it names a field."""
    starts, open_level = {0: ""}, 0
    for line, level, heading in _headings(body):
        if _names_field(heading, reading):
            starts[line], open_level = heading, level
        elif level <= open_level:
            starts[line], open_level = "", 0
    lines = body.split("\n")
    return [
        _Section(starts[start], "\n".join(lines[start:end]))
        for start, end in pairwise([*starts, len(lines)])
    ]


def _unfenced(text: str) -> str:
    fenced = _EXPORTED_TEXT.fullmatch(text)
    return fenced[2] if fenced else text
