"""Plain `flock`s, which the wiki's PHP and `scripts/lab` take on the same files and folders."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def flocked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Locks a folder, or a file that it makes. If it may not wait, it raises BlockingIOError."""
    if sys.platform == "win32":
        yield  # Only `s3rm connect` runs there, and it writes its one file whole.
        return
    import fcntl

    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, kind if wait else kind | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
