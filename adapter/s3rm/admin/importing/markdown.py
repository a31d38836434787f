"""Markdown notes, basic-memory's among them: each file becomes a Lesson."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from s3rm.admin.importing import front_matter, limits, links, rows
from s3rm.admin.importing.columns import LESSON, Columns, field_named, name_key
from s3rm.admin.importing.dates import Dates
from s3rm.admin.importing.entries import Entries, Entry, Reading, Refused, made_id
from s3rm.admin.importing.limits import FileError, RowError
from s3rm.admin.importing.text import as_text
from s3rm.lesson_schema import CORE_FIELDS, Json

_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.{0,300})")
_UNDERLINED_TITLE = re.compile(r"\A\s*(\S.*)\n=+[ \t]*$", re.MULTILINE)
_EXPORTED_TEXT = re.compile(r"(`{3,})text\n(.*)\n\1", re.DOTALL)
# basic-memory's "- requires [[Another note]] (why)".
_TYPED_LINK = re.compile(
    r"""[ \t]*[-*+] +("[^"]+"|'[^']+'|[^\s\[]+) +\[\[([^\]|#]++)[^\]]*+\]\](?: *\((.*)\))? *"""
)


def read(paths: Sequence[Path], reading: Reading) -> Entries:
    """All notes at once, because they link to each other."""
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
        try:
            yield _Note.read(path, reading).row(reading)
        except (FileError, RowError, OSError):
            continue


def _read(path: Path, reading: Reading, dates: Dates) -> tuple["_Note | None", Entry | Refused]:
    try:
        note = _Note.read(path, reading)
        entry = rows.entry(note.row(reading), reading.options, dates)
    except (FileError, RowError, OSError) as error:
        return None, Refused(str(path), str(error))
    if isinstance(entry, Entry) and note.permalink and isinstance(entry.lesson["id"], dict):
        entry.lesson["id"] = made_id(note.permalink.rpartition("/")[2], f"note {note.permalink}")
    return note, entry


@dataclass
class _Section:
    """The first has no heading. Deeper headings stay inside, unless they name a field."""

    level: int = 0
    heading: str = ""
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines[1:] if self.level else self.lines).strip()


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
        for line, is_code in _lines(self.body):
            if not is_code and "[[" in line and (link := _TYPED_LINK.fullmatch(line[:2000])):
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
            cells.append((LESSON, "\n".join(line for each in kept for line in each.lines)))
        names, values = zip(*cells, strict=True)
        return rows.Row(str(self.path), Columns.of(names, reading), values)

    def _titled(self, reading: Reading) -> tuple[list[tuple[str, Any]], str]:
        """The front matter with a title, and the body without a heading that only repeats it."""
        cells = list(self.matter.items())
        first, _, rest = self.body.partition("\n")
        level, heading = _heading(first)
        if level != 1 or _names_field(heading, reading):
            heading = ""
        columns = Columns.of(list(self.matter), reading)
        stated = rows.Row("", columns, list(self.matter.values())).short("title")
        if not stated:
            cells = [(name, value) for name, value in cells if as_text(value)]
            cells.append(("title", heading or self.path.stem))
        repeats = not stated or name_key(stated) == name_key(heading) or columns.exported
        return cells, rest if heading and repeats and rest.strip() else self.body


def _lines(body: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it belongs to a fenced block of code."""
    opened = ""
    for line in body.split("\n"):
        fence = _FENCE.match(line)
        yield line, bool(opened or fence)
        if fence and not opened:
            opened = fence[1]
        elif fence and fence[1].startswith(opened) and line.strip() == fence[1]:
            opened = ""


def _heading(line: str) -> tuple[int, str]:
    match = _HEADING.fullmatch(line.rstrip())
    return (len(match[1]), re.sub(r" +#+$", "", match[2])) if match else (0, "")


def _names_field(heading: str, reading: Reading) -> bool:
    options = reading.options
    chosen = [*options.ignored, *(name for names in options.mapped.values() for name in names)]
    fit = field_named(heading)
    return bool(fit and fit[0] in CORE_FIELDS) or name_key(heading) in map(name_key, chosen)


def _sections(body: str, reading: Reading) -> list[_Section]:
    sections = [_Section()]
    for line, is_code in _lines(body):
        level, heading = (0, "") if is_code else _heading(line)
        if level and _names_field(heading, reading):
            sections.append(_Section(level, heading))
        elif level and level <= sections[-1].level:
            sections.append(_Section())
        sections[-1].lines.append(line)
    return sections


def _unfenced(text: str) -> str:
    fenced = _EXPORTED_TEXT.fullmatch(text)
    return fenced[2] if fenced else text
