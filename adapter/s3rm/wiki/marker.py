"""Reads the file in which the wiki announces each change before it commits."""

import zlib
from contextlib import suppress
from pathlib import Path

from s3rm.environment import Environment


class ChangeMarker:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._boot = ""
        with suppress(OSError):
            self._boot = Path("/proc/sys/kernel/random/boot_id").read_text()

    @classmethod
    def from_environment(cls, env: Environment) -> "ChangeMarker | None":
        status = env.text("S3RM_JOB_STATUS_FILE")
        return cls(Path(status).parent / "last-change") if status else None

    def identity(self) -> int | None:
        """As the wiki works it out. A copy of the file, here or on another machine, has another."""
        try:
            status = self._path.stat()
        except OSError:
            return None
        return zlib.crc32(f"{self._boot}{status.st_dev} {status.st_ino}".encode())

    def holds(self, position: str) -> bool:
        try:
            return self._path.read_bytes().strip() == position.encode()
        except OSError:
            return False
