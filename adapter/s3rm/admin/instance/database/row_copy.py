"""Moves a wiki from SQLite to MariaDB row by row. A dump and import would renumber revisions."""

from pathlib import Path

from s3rm.admin.instance.database import sqlite
from s3rm.admin.instance.database.mariadb import MariaDB

# Caches, queues, and what differs between the two kinds of database.
_NOT_COPIED = {"job", "l10n_cache", "module_deps", "objectcache", "searchindex", "updatelog"}
_BATCH_ROWS = 200


def copy_rows(folder: Path, target: MariaDB) -> None:
    """Replaces the rows of a freshly installed wiki with an export's, in one transaction."""
    with sqlite.reading(folder / sqlite.EXPORT_NAME) as source, target.transaction() as cursor:
        for table in sorted(set(target.tables()) - _NOT_COPIED):
            columns = [row[1] for row in source.execute(f'PRAGMA table_info("{table}")')]
            if not columns:
                continue
            names = ", ".join(f"`{column}`" for column in columns)
            insert = f"INSERT INTO `{table}` ({names}) VALUES ({', '.join(['%s'] * len(columns))})"
            cursor.execute(f"DELETE FROM `{table}`")
            # MediaWiki keeps bytes that are not UTF-8 in text columns too.
            source.text_factory = bytes
            rows = source.execute(f"SELECT {names} FROM `{table}`")
            while batch := rows.fetchmany(_BATCH_ROWS):
                cursor.executemany(insert, batch)
            source.text_factory = str
