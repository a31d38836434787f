"""Notion's export, which has each row of a database in two tables and as a page."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from s3rm.admin.exchange.importing import delimited
from s3rm.admin.exchange.importing.columns import name_key
from s3rm.admin.exchange.importing.entries import Entries, Reading
from s3rm.admin.exchange.importing.limits import FileError

PAGE_ID = re.compile(r"[ -]([0-9a-f]{32})$")
# Exports of 2022 have five digits.
_TABLE = re.compile(r"((.+) (?:[0-9a-f]{32}|[0-9a-f]{5}))(_all)?\.csv")


def is_table(path: Path) -> bool:
    return bool(_TABLE.fullmatch(path.name))


def is_row(page: Path) -> bool:
    tables = (Path(f"{page.parent}{ending}") for ending in (".csv", "_all.csv"))
    return any(is_table(table) and table.exists() for table in tables)


def read(path: Path, reading: Reading) -> Entries:
    """The rows that the import does not get in a fuller form."""
    if (whole := path.with_stem(f"{path.stem}_all")) in reading.paths:
        reading.say(f"{path}: skipped, as it is a view of {whole.name}.")
        return iter(())
    pages = _titles_of_pages(path, reading)
    if not pages:
        return delimited.read(path, reading)
    repeated, others = set(), set()
    for number, cells in islice(delimited.plain_grid(path, reading), 1, None):
        if any(cells):
            # Older exports have the title in any column.
            if title := next(
                (key for key in map(name_key, (*cells, "Untitled")) if pages[key]), ""
            ):
                pages[title] -= 1
                repeated.add(number)
            else:
                others.add(number)
    if len(others) == pages.total():
        # A title that mentions a page or a date is spelt in two ways.
        repeated, others = repeated | others, set()
    reading.say(f"{path}: {len(repeated)} row(s) are read from their pages instead.")
    return delimited.read(path, reading, repeated) if others else iter(())


def _titles_of_pages(table: Path, reading: Reading) -> Counter[str]:
    """Newer exports leave the ID out of the folder's name."""
    folders = {table.with_name(_TABLE.sub(name, table.name)) for name in (r"\1", r"\2")}
    titles: Counter[str] = Counter()
    for page in (page for folder in folders for page in folder.glob("*.md")):
        if page in reading.paths:
            with suppress(FileError):
                titles[name_key(reading.text_file(page).read(2000).partition("\n")[0])] += 1
    return titles
