"""Keeps the Lessons and their index on disk, so that a restart reads only the changes since."""

import asyncio
import gc
import hashlib
import logging
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from importlib.metadata import version
from pathlib import Path

from s3rm import bundle
from s3rm.environment import Environment
from s3rm.keys import derive_key
from s3rm.mirror.copy_file import CopyFile, UnusableCopyError
from s3rm.mirror.follower import Follower
from s3rm.mirror.store import LessonStore
from s3rm.retrieval import Retrieval

_CHECK_SECONDS = 1.0
_WIKI_PATIENCE_SECONDS = 2.0
_LEAST_PAUSE_SECONDS = 30.0
# Saving takes at most a fiftieth of the time, however large the wiki.
_PAUSE_PER_SECOND_SAVING = 50
# Every wiki would confirm this position, which is that of a log without entries.
_EMPTY_LOG = "0.0"

log = logging.getLogger(__name__)


class SavedCopy:
    """A failure to load or to save only costs a slow start."""

    def __init__(
        self,
        file: CopyFile,
        secret: str,
        follower: Follower,
        store: LessonStore,
        retrieval: Retrieval,
    ) -> None:
        self._file = file
        self._key = derive_key(secret, f"saved copy {_code_version()}")
        self._follower = follower
        self._store = store
        self._retrieval = retrieval
        self._saved_position: str | None = None

    def load(self) -> None:
        """Call it before the follower runs. Nothing is served until the feed confirms it."""
        # The collector would walk the growing heap again and again, and find nothing.
        gc.disable()
        try:
            with self._file.read(self._key) as tables:
                [(position, _)] = next(tables)
                self._store.restore(tables)
                self._retrieval.restore(tables, lambda each: self._store.require(each).packed)
        except (OSError, UnusableCopyError) as error:
            self._store.clear()
            self._retrieval.clear()
            if not isinstance(error, FileNotFoundError):
                log.warning("The saved copy of the Lessons is not used: %s", error)
        else:
            self._follower.resume(position)
            self._saved_position = position
            log.info("Loaded a saved copy of %d Lessons.", len(self._store))
        finally:
            gc.enable()

    @asynccontextmanager
    async def kept_current(self) -> AsyncIterator[None]:
        """Saves now and then, and at the end. The follower must run until then."""
        stop = asyncio.Event()
        saving = asyncio.create_task(self._save_until(stop))
        try:
            yield
        finally:
            # Not cancelled: the file must stay claimed for as long as a thread writes it.
            stop.set()
            await saving

    async def _save_until(self, stop: asyncio.Event) -> None:
        pause = _CHECK_SECONDS
        while not stop.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), pause)
            pause, began = _CHECK_SECONDS, time.monotonic()
            if self._is_due():
                await self.save()
                took = time.monotonic() - began
                pause = max(_LEAST_PAUSE_SECONDS, _PAUSE_PER_SECOND_SAVING * took)

    def _is_due(self) -> bool:
        position = self._position()
        return bool(position) and not (position == self._saved_position and self._file.exists())

    def _position(self) -> str | None:
        """None unless the store and the index both hold the wiki as of one position."""
        position = self._follower.position
        # The index runs ahead by a Lesson that this adapter has just created.
        in_step = self._retrieval.size == len(self._store)
        return position if in_step and position != _EMPTY_LOG else None

    async def save(self) -> None:
        try:
            with self._file.claimed():
                # Asked under the claim: a redaction either shows here or purges the file later.
                current = await self._follower.is_current(_WIKI_PATIENCE_SECONDS)
                if current and (position := self._position()):
                    tables = [*self._store.snapshot(), *self._retrieval.snapshot()]
                    await asyncio.to_thread(
                        self._file.write, self._key, [[(position, b"")], *tables]
                    )
                    self._saved_position = position
        except BlockingIOError:
            log.debug("Another process is busy with the saved copy.")
        except OSError as error:
            log.warning("The Lessons could not be saved for a quick start: %s", error)


def quick_starts(
    env: Environment, secret: str, follower: Follower, store: LessonStore, retrieval: Retrieval
) -> AbstractAsyncContextManager[None]:
    """Loads the state folder's copy now, and keeps it current inside the context."""
    if not (state_dir := env.text("S3RM_STATE_DIR")):
        return nullcontext()
    copy = SavedCopy(CopyFile(Path(state_dir)), secret, follower, store, retrieval)
    copy.load()
    return copy.kept_current()


def _code_version() -> str:
    """Covers the wiki's code too: an upgrade may change a record without an entry in the log."""
    digest = hashlib.sha256(f"{sys.version} {sys.byteorder} {version('pystemmer')}".encode())
    for folder, pattern in (
        (Path(bundle.__file__).parent, "*.py"),
        (bundle.ROOT / "extension" / "src", "*.php"),
        (bundle.ROOT / "schema", "*.json"),
    ):
        for file in sorted(folder.rglob(pattern)):
            digest.update(file.read_bytes())
    return digest.hexdigest()
