"""The embedded default's database."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import click

EXPORT_NAME = "wiki.sqlite"


@dataclass(frozen=True)
class SQLite:
    folder: Path
    name: str
    kind: ClassVar[str] = "sqlite"

    @property
    def file(self) -> Path:
        return self.folder / f"{self.name}.sqlite"

    def is_installed(self) -> bool:
        return self.file.exists()

    @contextmanager
    def installing(self) -> Iterator[dict[str, str]]:
        """Yields the installer's options. An interrupted installation leaves no database."""
        unfinished = self.folder.with_suffix(".new")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(mode=0o700)
        yield {"dbtype": "sqlite", "dbpath": str(unfinished)}
        unfinished.rename(self.folder)

    def export(self, folder: Path) -> None:
        """One read transaction, so the copy is consistent and no writer waits for it."""
        with reading(self.file) as connection:
            connection.execute("VACUUM INTO ?", [str(folder / EXPORT_NAME)])

    def load(self, folder: Path) -> None:
        """Puts an export in the place of a freshly installed database."""
        for suffix in ("-wal", "-shm"):
            Path(f"{self.file}{suffix}").unlink(missing_ok=True)
        shutil.copyfile(folder / EXPORT_NAME, self.file)
        with closing(sqlite3.connect(self.file)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")


@contextmanager
def reading(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True, timeout=60)) as opened:
            yield opened
    except sqlite3.Error as error:
        raise click.ClickException(f"Cannot read {file}: {error}.") from None
