"""The only stored OAuth state: one row for each connected client, hashed or in an envelope."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from s3rm.hashes import sha256_hex

MAX_GRANTS_PER_LOGIN = 50

_TABLE = """CREATE TABLE IF NOT EXISTS grants (
    key_hash TEXT PRIMARY KEY, login_hash TEXT NOT NULL, sealed TEXT NOT NULL,
    generation INTEGER NOT NULL, rotated_at REAL NOT NULL, expires_at REAL NOT NULL)"""

log = logging.getLogger(__name__)


class Identity(NamedTuple):
    """A lower-case GitHub login, and the allowed organisations it belonged to at login."""

    login: str
    orgs: list[str]


class StoredGrant(NamedTuple):
    """A grant's row. Generation 0 awaits its authorisation code; each refresh adds one."""

    sealed: str
    generation: int
    rotated_at: float


class GrantStore:
    """Keeps grants in SQLite, opened for each step so that a revocation acts at once."""

    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / "oauth.sqlite3"

    def prepare(self) -> None:
        try:
            self.find("")
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            log.warning("The OAuth state is damaged and starts anew; clients must log in again.")
            self.path.unlink()

    def add(self, key: str, login: str, sealed: str, lifetime: float) -> None:
        now, login_hash = time.time(), sha256_hex(login)
        with self._transaction() as db:
            db.execute(
                "INSERT INTO grants VALUES (?, ?, ?, 0, ?, ?)",
                (sha256_hex(key), login_hash, sealed, now, now + lifetime),
            )
            db.execute(
                "DELETE FROM grants WHERE expires_at < ? OR rowid IN (SELECT rowid FROM grants "
                "WHERE login_hash = ? ORDER BY rotated_at DESC LIMIT -1 OFFSET ?)",
                (now, login_hash, MAX_GRANTS_PER_LOGIN),
            )

    def find(self, key: str) -> StoredGrant | None:
        with self._transaction() as db:
            row = db.execute(
                "SELECT sealed, generation, rotated_at FROM grants "
                "WHERE key_hash = ? AND expires_at > ?",
                (sha256_hex(key), time.time()),
            ).fetchone()
        return StoredGrant(*row) if row else None

    def advance(self, key: str, generation: int) -> bool:
        """Moves the grant on from this generation. Only the first caller to do so gets True."""
        changed = self._change(
            "UPDATE grants SET generation = generation + 1, rotated_at = ? "
            "WHERE key_hash = ? AND generation = ?",
            (time.time(), sha256_hex(key), generation),
        )
        return changed > 0

    def revoke(self, key: str) -> None:
        self._change("DELETE FROM grants WHERE key_hash = ?", (sha256_hex(key),))

    def revoke_login(self, login: str) -> int:
        return self._change("DELETE FROM grants WHERE login_hash = ?", (sha256_hex(login.lower()),))

    def revoke_all(self) -> int:
        return self._change("DELETE FROM grants", ())

    def _change(self, statement: str, values: tuple[object, ...]) -> int:
        with self._transaction() as db:
            return db.execute(statement, values).rowcount

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        if not self.path.exists():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute(_TABLE)
            yield db
