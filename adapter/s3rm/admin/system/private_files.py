"""Files that hold secrets: readable by their owner alone, and never half written."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values

from s3rm.admin.system.locks import flocked
from s3rm.atomic import replacing
from s3rm.environment import SettingError

_locked_folders: ContextVar[tuple[Path, ...]] = ContextVar("locked_folders", default=())


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes those who read a folder's files in order to change them take turns. It may be nested.

    The lock is on the folder, because each write replaces the file.
    """
    folder, held = folder.resolve(), _locked_folders.get()
    with ExitStack() as cleanup:
        if folder not in held:
            cleanup.enter_context(flocked(folder))
            cleanup.callback(_locked_folders.reset, _locked_folders.set((*held, folder)))
        yield


def write_private(path: Path, text: str) -> None:
    with replacing(path, 0o600) as draft:
        draft.write_text(text, encoding="utf-8")


def read_env(path: Path) -> dict[str, str]:
    """Reads an `.env` file; a missing one is empty."""
    values = dotenv_values(stream=StringIO(_env_text(path)), interpolate=False)
    return {name: value for name, value in values.items() if value}


def update_env(path: Path, changes: Mapping[str, str]) -> None:
    """Sets variables in an `.env` file and keeps its other lines. An empty value removes one."""
    with locked(path.parent):
        lines = _env_text(path).splitlines()
        for name, value in changes.items():
            assigns = re.compile(rf"\s*(export\s+)?{re.escape(name)}\s*=").match
            place = next((index for index, line in enumerate(lines) if assigns(line)), len(lines))
            lines = [line for line in lines if not assigns(line)]
            if value:
                lines.insert(place, f"{name}={_quoted(value)}")
        write_private(path, "".join(f"{line}\n" for line in lines))


def _env_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SettingError(f"Line {line} of {path} is not UTF-8. Save it as UTF-8.") from None


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w.,:/@+-]+", value):
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
