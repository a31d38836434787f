"""CSV and its relatives."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from s3rm.admin.exchange.importing import limits, rows, tables
from s3rm.admin.exchange.importing.decoding import TextFile
from s3rm.admin.exchange.importing.entries import Entries, Reading
from s3rm.admin.exchange.importing.limits import FileError

_SEPARATORS = ",;\t|"


def read(path: Path, reading: Reading) -> Entries:
    csv.field_size_limit(limits.RECORD_CHARACTERS)
    text = reading.text_file(path)
    # The header decides. Going by the rows' shape, a title such as "Lessons, 2026" misleads.
    stated = reading.options.separator
    candidates = [_Table(text, separator) for separator in stated or _SEPARATORS]
    headed = [(each, h) for each in candidates if (h := tables.find_header(each.top(), reading))]
    if not headed:
        raise tables.no_header(cells for each in candidates for _, cells in islice(each.top(), 5))
    table, header = max(headed, key=lambda pair: pair[1].merit)
    if len(header.columns.names) == 1 and not stated:
        # With one column, a comma is part of the text.
        table = replace(table, separator="\t")
    table = table.with_working_quotes()
    if not table.quoting:
        reading.say(f"{path}: its quotes do not pair up, so they are read as plain text.")
    tables.announce(f"{path}, separator {table.separator!r}", header, reading)
    return rows.entries(lambda: tables.rows_under(header, table.grid(), str(path)), reading.options)


@dataclass(frozen=True)
class _Table:
    text: TextFile
    separator: str
    quoting: bool = True

    def top(self) -> tables.Grid:
        """The rows as far as they can be read, which under the wrong separator is not far."""
        with suppress(csv.Error):
            yield from enumerate(self._cells(strict=False), 1)

    def grid(self) -> tables.Grid:
        return enumerate(self._cells(strict=False), 1)

    def with_working_quotes(self) -> "_Table":
        """Checks that quotes pair up: an open one would swallow the rows after it."""
        number = 0
        try:
            for _ in self._cells(strict=True):
                number += 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise FileError(limits.too_long(f"Row {number + 1}")) from None
            if self.separator == "\t":
                # Many programs write tab-separated text with no quoting at all.
                return replace(self, quoting=False)
            raise FileError(
                f"A quoted cell in row {number + 1} does not end where its quote does. "
                'Close it, and write a quote inside a cell as "".'
            ) from None
        return self

    def _cells(self, *, strict: bool) -> Iterator[list[str]]:
        size = 0

        def lines() -> Iterator[str]:
            nonlocal size
            for line in self.text.lines():
                if (size := size + len(line)) > limits.RECORD_CHARACTERS:
                    raise csv.Error("field limit")
                # Spaces after a closing quote are harmless, and the check is about quotes alone.
                yield line.replace(" ", "") if strict else line

        for cells in csv.reader(
            lines(),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        ):
            size = 0
            yield cells
