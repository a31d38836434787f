"""A snapshot is a folder with an export of the database and a manifest with the wiki's secrets."""

import json
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import click

from s3rm.admin.history import integrity
from s3rm.admin.instance import credentials, database, optional_extensions, wiki_schema
from s3rm.admin.instance.database.mariadb import MariaDB
from s3rm.admin.instance.database.row_copy import copy_rows
from s3rm.admin.instance.installation import Installation
from s3rm.admin.system.private_files import read_env, write_private
from s3rm.audience import PRIVATE, is_private
from s3rm.environment import Environment

FORMAT = 2

_MANIFEST = "manifest.json"
_LOCAL_SETTINGS = "LocalSettings.local.php"
_NAMES = ("S3RM_WIKI_ADMIN_USER", "S3RM_WIKI_USERNAME", "S3RM_WIKI_NAME", "S3RM_WIKI_LANGUAGE")
_SECRETS = (*credentials.WIKI_SECRETS, credentials.RETIRED_HMAC_KEYS, credentials.TOKEN_HASH)


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    database_kind: str
    settings: Environment

    @classmethod
    def take(cls, installation: Installation, folder: Path) -> "Snapshot":
        """Writes a snapshot into a new folder. The wiki can stay in use."""
        installation.require_existing()
        store = database.of(installation)
        folder.mkdir(mode=0o700)
        store.export(folder)
        # A repository must not hold the keys to the other one.
        settings = {
            name: value
            for name, value in read_env(installation.env_file).items()
            if name.startswith("S3RM_") and not name.startswith(("S3RM_BACKUP_", "S3RM_DB_"))
        } | {name: installation.settings.text(name) for name in (*_NAMES, *_SECRETS, PRIVATE)}
        manifest = {"format": FORMAT, "database": store.kind, "settings": settings}
        write_private(folder / _MANIFEST, json.dumps(manifest, indent=1) + "\n")
        _copy_local_settings(installation.data_dir, folder)
        return cls.open(folder)

    @classmethod
    def open(cls, folder: Path) -> "Snapshot":
        try:
            manifest = json.loads((folder / _MANIFEST).read_text())
        except (OSError, ValueError):
            raise click.ClickException("This is not a backup made by `s3rm backup`.") from None
        if manifest["format"] > FORMAT:
            raise click.ClickException(
                f"This backup has format {manifest['format']}. Update s3rm, which reads {FORMAT}."
            )
        return cls(folder, manifest["database"], Environment(manifest["settings"]))

    def load_into(self, target: Installation, uploads: Path, *, replace: bool) -> Installation:
        """Makes a stopped installation hold this snapshot, and returns it with its new settings."""
        store = database.of(target)
        if self.database_kind not in (store.kind, "sqlite"):
            raise click.ClickException("A backup of MariaDB can only be restored into MariaDB.")
        with target.claim(), target.changing_settings():
            occupied = require_vacant(target, replace=replace)
            settings = self._settings_for(target, occupied=occupied)
            if occupied:
                _set_aside(target)
            target.store(settings)
            _copy_local_settings(self.folder, target.data_dir)
            target = target.overriding(settings)
            target = target.overriding(optional_extensions.provide(target))
            integrity.backed_up_revisions_file(target).unlink(missing_ok=True)
            # First, as an upgrade judges each Lesson by the files that it cites.
            if uploads.is_dir():
                shutil.copytree(uploads, target.uploads_dir, dirs_exist_ok=True)
            self._load_database(target)
        return target

    def _settings_for(self, target: Installation, *, occupied: bool) -> dict[str, str]:
        names = {name: self.settings.text(name) for name in _NAMES}
        # What was private is not published by being restored somewhere else.
        names |= {PRIVATE: "true"} if is_private(self.settings) else {}
        if occupied:
            # The present secrets stay, as the old ones may have been replaced for a reason.
            keys = (*credentials.hmac_keys(self.settings), *credentials.hmac_keys(target.settings))
            return names | credentials.retire(keys, current=keys[-1])
        keeps_token = database.of(target).kind == "sqlite"
        secrets = (*_SECRETS, *([credentials.TOKEN] if keeps_token else []))
        return names | {name: self.settings.text(name) for name in secrets}

    def _load_database(self, target: Installation) -> None:
        store = database.of(target)
        if self.database_kind == "sqlite":
            wiki_schema.ensure(target)
        if isinstance(store, MariaDB) and self.database_kind == "sqlite":
            copy_rows(self.folder, store)
            target.maintenance("rebuildtextindex")
        else:
            store.load(self.folder)
        wiki_schema.ensure(target, force_update=True)


def require_vacant(target: Installation, *, replace: bool) -> bool:
    """Refuses a folder with a wiki, unless told to replace it. Says whether there is one."""
    occupied = database.of(target).is_installed()
    if occupied and not replace:
        raise click.ClickException(
            f"{target.data_dir} already holds a wiki. Use an empty folder, or pass --replace."
        )
    return occupied


def _set_aside(target: Installation) -> None:
    aside = target.data_dir / f"replaced-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}"
    store = database.of(target)
    if isinstance(store, MariaDB):
        Snapshot.take(target, aside)
        store.clear()
    else:
        # Moved, not exported: a damaged file is a common reason to restore.
        aside.mkdir(mode=0o700)
        store.folder.rename(aside / store.folder.name)
    target.uploads_dir.rename(aside / target.uploads_dir.name)
    target.make_folders()
    click.echo(f"The replaced data is kept in {aside}.", err=True)


def _copy_local_settings(source: Path, target: Path) -> None:
    if (source / _LOCAL_SETTINGS).exists() and not (target / _LOCAL_SETTINGS).exists():
        shutil.copy(source / _LOCAL_SETTINGS, target)
