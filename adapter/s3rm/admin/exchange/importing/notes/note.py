"""One note, as named values from which a Lesson can be made."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from s3rm.admin.exchange.importing import front_matter, limits, notion, privacy
from s3rm.admin.exchange.importing.columns import DERIVED, field_of, name_key
from s3rm.admin.exchange.importing.entries import Reading
from s3rm.admin.exchange.importing.limits import FileError
from s3rm.admin.exchange.importing.notes.comments import Comments
from s3rm.admin.exchange.importing.notes.head import Head, heads_a_table, property_in
from s3rm.admin.exchange.importing.notes.outline import Outline
from s3rm.admin.exchange.importing.text import as_text
from s3rm.lesson_schema import Json

# How far down a line such as "Author: Kim" is about the note itself.
_OPENING_LINES = 40
_SHORT_SECTION_LINES = 5
_MOST_BLOCKS = 3


@dataclass(frozen=True)
class Note:
    path: Path
    matter: Json
    outline: Outline
    head: Head
    notices: list[str]

    @classmethod
    def read(cls, path: Path, reading: Reading) -> "Note":
        if path.stat().st_size > limits.RECORD_CHARACTERS:
            raise FileError(limits.too_long("The note"))
        text = reading.text_file(path).read()
        matter, body = front_matter.split(text)
        comments = Comments()
        if DERIVED[0] not in matter:
            if not reading.options.include_private:
                matter, body = comments.out_of([matter, body])
            matter, body = _with_later_blocks(matter, body)
        if len(matter) > limits.COLUMNS:
            raise FileError(f"Its front matter has more than the limit of {limits.COLUMNS} keys.")
        outline = Outline.of(body.strip())
        head = Head.of(outline, _name_of(path), reading.options, is_row=notion.is_row(path))
        notice = f"{comments.count} comment(s) were left out. {privacy.OPTION} imports them."
        return cls(path, matter, outline, head, [notice] if comments.count else [])

    @property
    def name(self) -> str:
        return _name_of(self.path)

    @property
    def is_exported(self) -> bool:
        return DERIVED[0] in self.matter

    @property
    def permalink(self) -> str:
        return as_text(self.matter.get("permalink"))

    @property
    def properties(self) -> list[tuple[str, Any]]:
        return [*self.matter.items(), *self.head.properties]

    @cached_property
    def mentions(self) -> list[tuple[str, str]]:
        """What the body says in the manner of a property, on an early line or in a section."""
        found: list[tuple[str, str]] = []
        for heading, group in groupby(self.outline.prose(), key=lambda each: each[1]):
            lines = [(number, line) for number, _, line in group if number >= self.head.end]
            for number, line in lines:
                if number < _OPENING_LINES and not heads_a_table(self.outline, number):
                    found += filter(None, [property_in(line)])
            if 0 < len(lines) <= _SHORT_SECTION_LINES:
                found.append((heading, ", ".join(line.strip(" \t*+-") for _, line in lines)))
        return found

    def values(self, *names: str) -> Iterator[Any]:
        """Of the properties and mentions with one of these names."""
        return (value for name, value in self.properties + self.mentions if name_key(name) in names)


def _name_of(path: Path) -> str:
    return notion.PAGE_ID.sub("", path.stem)


def _with_later_blocks(matter: Json, body: str) -> tuple[Json, str]:
    """basic-memory puts its own front matter above a note's. The note's has the better title."""
    for _ in range(_MOST_BLOCKS):
        later, rest = front_matter.split(body)
        if not any(field_of(name) or privacy.is_mark(name) for name in later):
            break
        for name, value in later.items():
            if name in matter and name != "title" and matter[name] != value:
                value = (
                    matter[name] if name in ("permalink", "id") else _joined(matter[name], value)
                )
            matter = matter | {name: value}
        body = rest
    return matter, body


def _joined(*values: Any) -> list[Any]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]
