"""The lab deployment's database."""

import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, ClassVar

import click
import pymysql
from pymysql.cursors import Cursor

from s3rm.admin.instance import credentials
from s3rm.admin.instance.database.sqlite import DROP_CACHES
from s3rm.admin.system import programs
from s3rm.environment import Environment, SettingError

_EXPORT_NAME = "wiki.sql"
_PURGE_SECONDS = 60


@dataclass(frozen=True)
class MariaDB:
    host: str
    port: int
    name: str
    user: str
    password: str = field(repr=False)
    root_password: str = field(repr=False)
    kind: ClassVar[str] = "mariadb"

    @classmethod
    def from_settings(cls, env: Environment) -> "MariaDB":
        host, _, port = env.required("S3RM_DB_HOST").partition(":")
        return cls(
            host,
            int(port or 3306),
            env.required("S3RM_DB_NAME"),
            env.required("S3RM_DB_USER"),
            env.required(credentials.DB_PASSWORD),
            env.text(credentials.DB_ROOT_PASSWORD),
        )

    @contextmanager
    def transaction(self) -> Iterator[Cursor]:
        try:
            with pymysql.connect(
                host=self.host,
                port=self.port,
                database=self.name,
                user=self.user,
                password=self.password,
            ) as connection:
                yield connection.cursor()
                connection.commit()
        except pymysql.Error as error:
            raise click.ClickException(
                f"MariaDB at {self.host}:{self.port}: {error.args[-1]}"
            ) from None

    def is_installed(self) -> bool:
        return "revision" in self.tables()

    @contextmanager
    def installing(self) -> Iterator[dict[str, str]]:
        """Yields the installer's options."""
        with self.transaction() as cursor:
            cursor.execute("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'")
            if cursor.fetchone() == ("innodb_snapshot_isolation", "ON"):
                raise click.ClickException(
                    "MediaWiki needs MariaDB to be started with --innodb-snapshot-isolation=OFF."
                )
        yield {"dbtype": "mysql", "dbserver": f"{self.host}:{self.port}", "dbuser": self.user}

    def export(self, folder: Path) -> None:
        """A dump from one snapshot, which notes its place in the binary log, and that log."""
        root = self._as_root()
        with root.transaction() as cursor:
            cursor.execute("SELECT @@log_bin")
            logged = cursor.fetchone() == (1,)
        root._client(
            "mariadb-dump",
            "--single-transaction",
            "--hex-blob",
            *(["--master-data=2"] if logged else []),
            f"--ignore-table-data={self.name}.objectcache",
            f"--result-file={folder / _EXPORT_NAME}",
            self.name,
        )
        if not logged:
            click.echo("MariaDB keeps no binary log, so the backup holds none.", err=True)
            return
        with root.transaction() as cursor:
            cursor.execute("SHOW BINARY LOGS")
            logs = [row[0] for row in cursor.fetchall()]
        (folder / "binlog").mkdir()
        target = f"--result-file={folder / 'binlog'}/"
        root._client("mariadb-binlog", "--read-from-remote-server", "--raw", target, *logs)

    def load(self, folder: Path) -> None:
        with (folder / _EXPORT_NAME).open("rb") as dump:
            self._client("mariadb", "--binary-mode", self.name, stdin=dump)

    def clear(self) -> None:
        with self.transaction() as cursor:
            for table in self.tables():
                cursor.execute(f"DROP TABLE `{table}`")

    def scrub(self) -> None:
        """Drops the caches and the binary log, and rewrites each table without its free pages."""
        with self.transaction() as cursor:
            cursor.execute(DROP_CACHES)
        with self._as_root().transaction() as cursor:
            for table in self.tables():
                cursor.execute(f"OPTIMIZE TABLE `{table}`")
            cursor.execute("SELECT @@log_bin")
            if cursor.fetchone() == (1,):
                _purge_binary_logs(cursor)

    def tables(self) -> list[str]:
        with self.transaction() as cursor:
            cursor.execute("SHOW TABLES")
            return [row[0] for row in cursor.fetchall()]

    @contextmanager
    def scratch(self) -> Iterator[dict[str, str]]:
        """Yields the settings of an empty database on the same server, and drops it afterwards."""
        root, name = self._as_root(), f"s3rm_drill_{secrets.token_hex(4)}"
        with root.transaction() as cursor:
            cursor.execute(f"CREATE DATABASE {name}")
        try:
            yield {
                "S3RM_DB_NAME": name,
                "S3RM_DB_USER": root.user,
                credentials.DB_PASSWORD: root.password,
            }
        finally:
            with root.transaction() as cursor:
                cursor.execute(f"DROP DATABASE {name}")

    def _as_root(self) -> "MariaDB":
        if not self.root_password:
            raise SettingError(f"{credentials.DB_ROOT_PASSWORD} must be set.")
        return replace(self, user="root", password=self.root_password)

    def _client(self, name: str, *args: str, stdin: IO[bytes] | int = subprocess.DEVNULL) -> None:
        command = [programs.require(name, package="mariadb-client"), "--no-defaults"]
        command += ["--protocol=tcp", f"--host={self.host}", f"--port={self.port}"]
        env = {**os.environ, "MYSQL_PWD": self.password}
        programs.run([*command, f"--user={self.user}", *args], env=env, stdin=stdin)


def _purge_binary_logs(cursor: Cursor) -> None:
    cursor.execute("FLUSH BINARY LOGS")
    cursor.execute("SHOW BINARY LOGS")
    fresh = cursor.fetchall()[-1][0]
    # The server keeps the last log until its transactions are safely on disk.
    for _ in range(_PURGE_SECONDS):
        cursor.execute("PURGE BINARY LOGS TO %s", [fresh])
        cursor.execute("SHOW BINARY LOGS")
        if cursor.fetchall()[0][0] == fresh:
            return
        time.sleep(1)
    raise click.ClickException("MariaDB keeps its old binary logs. Is a replica reading them?")
