"""Finding and running the outside programs that commands depend on."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

import click


def find(*names: str) -> str | None:
    # Debian keeps servers in /usr/sbin, which only root has on the path.
    path = os.pathsep.join([*os.get_exec_path(), "/usr/local/sbin", "/usr/sbin"])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def require(*names: str, package: str) -> str:
    program = find(*names)
    if program is None:
        raise click.ClickException(f"{names[0]} is not installed (on Debian: {package}).")
    return program


def run(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
) -> str:
    """Returns the program's output, or fails with its last words."""
    result = subprocess.run(
        command, cwd=cwd, env=env, stdin=stdin, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        raise failure(Path(command[0]).name, result.stderr or result.stdout)
    return result.stdout


def failure(name: str, output: str) -> click.ClickException:
    cause = re.search(r"^(Fatal: |E: |ERROR).*", output, re.MULTILINE)
    return click.ClickException(f"{name} failed: {cause[0] if cause else last_line(output)}")


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2] or "it gave no reason"
