"""The embedded default's database."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar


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
