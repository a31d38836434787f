"""Reads a maintenance script's JSON Lines as they come, however many there are."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from s3rm.admin.instance.installation import Installation
from s3rm.lesson_schema import Json


def records(
    installation: Installation, script: str, *args: str, stdin: IO[bytes] | None = None
) -> Iterator[Json]:
    """Yields each record, and raises a one-line error at the end if the script failed."""
    with installation.running(script, *args, stdin=stdin or subprocess.DEVNULL) as run:
        process, result = run
        for line in process.stdout or ():
            if line.startswith("{") and line.endswith("}\n"):
                yield json.loads(line)
            else:
                result.stdout += line


@contextmanager
def spooled(requests: Iterable[Json]) -> Iterator[IO[bytes]]:
    """A script's input as a file, so that neither side can block the other."""
    with tempfile.TemporaryFile() as file:
        file.writelines(f"{json.dumps(request)}\n".encode() for request in requests)
        file.seek(0)
        yield file
