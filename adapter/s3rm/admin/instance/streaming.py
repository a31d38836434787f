"""Reads a maintenance script's JSON Lines as they come, however many there are."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from s3rm.admin.instance.installation import Installation
from s3rm.admin.system import php
from s3rm.lesson_schema import Json


def records(
    installation: Installation, script: str, *args: str, stdin: IO[bytes] | None = None
) -> Iterator[Json]:
    """Raises a one-line error at the end if the script failed."""
    installation.require_existing()
    command = installation.maintenance_command(script, *args)
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            command,
            env=installation.wiki_environment(),
            stdin=stdin or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process,
    ):
        assert process.stdout is not None
        try:
            for line in process.stdout:
                if line.startswith(b"{") and line.endswith(b"}\n"):
                    yield json.loads(line)
                else:
                    errors.write(line)
        except BaseException:
            # The database drops the batch in hand; what was reported is committed.
            process.terminate()
            raise
        if process.wait():
            errors.seek(0)
            said = errors.read().decode(errors="replace")
            raise php.failure(
                script, subprocess.CompletedProcess(command, process.wait(), "", said)
            )


@contextmanager
def spooled(requests: Iterable[Json]) -> Iterator[IO[bytes]]:
    """A script's input as a file, so that neither side can block the other."""
    with tempfile.TemporaryFile() as file:
        file.writelines(f"{json.dumps(request)}\n".encode() for request in requests)
        file.seek(0)
        yield file
