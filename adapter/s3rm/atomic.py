"""Writes a file whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path, mode: int | None = None) -> Iterator[Path]:
    """Yields a path in a private scratch folder. If all goes well, it takes the target's place."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        try:
            draft.replace(target)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            # A file mounted into a container cannot be replaced, only rewritten.
            shutil.copyfile(draft, target)
