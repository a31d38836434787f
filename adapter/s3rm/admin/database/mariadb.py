"""The lab deployment's database."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import ClassVar

import click
import pymysql
from pymysql.cursors import Cursor

from s3rm.admin import credentials
from s3rm.environment import Environment


@dataclass(frozen=True)
class MariaDB:
    host: str
    port: int
    name: str
    user: str
    password: str = field(repr=False)
    kind: ClassVar[str] = "mariadb"

    @classmethod
    def from_settings(cls, env: Environment) -> "MariaDB":
        host, _, port = env.required("S3RM_DB_HOST").partition(":")
        name, user = env.required("S3RM_DB_NAME"), env.required("S3RM_DB_USER")
        return cls(host, int(port or 3306), name, user, env.required(credentials.DB_PASSWORD))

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
        with self.transaction() as cursor:
            return bool(cursor.execute("SHOW TABLES LIKE 'revision'"))

    @contextmanager
    def installing(self) -> Iterator[dict[str, str]]:
        """Yields the installer's options."""
        yield {"dbtype": "mysql", "dbserver": f"{self.host}:{self.port}", "dbuser": self.user}
