"""Backing up, restoring, and trying a restore."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from s3rm.admin.backup import repository
from s3rm.admin.backup.repository import Repository
from s3rm.admin.backup.snapshot import Snapshot, require_vacant
from s3rm.admin.history import integrity
from s3rm.admin.instance import database
from s3rm.admin.instance.database.mariadb import MariaDB
from s3rm.admin.instance.installation import Installation
from s3rm.admin.system.private_files import write_private

_SNAPSHOT, _UPLOADS = "snapshot", "uploads"


def last_backup_file(installation: Installation) -> Path:
    """Touched whenever every repository has taken a backup."""
    return installation.run_dir / "last-backup"


def back_up(installation: Installation) -> None:
    installation.require_existing()
    repositories = repository.configured(installation.settings)
    keep = repository.retention(installation.settings)
    staging = installation.data_dir / _SNAPSHOT
    failures = []
    with installation.claim("backup"):
        shutil.rmtree(staging, ignore_errors=True)
        revisions = _note_revisions(installation)
        try:
            # The database first: a file is stored before the row that names it.
            Snapshot.take(installation, staging)
            for each in repositories:
                try:
                    backup_id = each.save(installation.data_dir, [_SNAPSHOT, _UPLOADS], keep)
                    click.echo(f"Saved backup {backup_id} in {each.location}.")
                except click.ClickException as error:
                    failures.append(f"{each.location}: {error.message}")
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    if failures:
        raise click.ClickException(" ".join(failures))
    last_backup_file(installation).touch()
    if revisions:
        write_private(integrity.backed_up_revisions_file(installation), revisions)


def _note_revisions(installation: Installation) -> str:
    """Logs what was lost since the last backup, and lists what there is now."""
    try:
        if integrity.log_losses(installation):
            click.echo("Revisions have vanished from the wiki. Run `s3rm verify`.", err=True)
        return integrity.revisions(installation)
    except click.ClickException as error:
        # A wiki that cannot run needs its backup all the more.
        click.echo(f"The wiki was not checked for lost revisions. {error.message}", err=True)
        return ""


def restore(
    target: Installation, source: Repository, backup_id: str, *, replace: bool = False
) -> Installation:
    require_vacant(target, replace=replace)
    target.make_folders()
    with source.fetched(backup_id, target.run_dir) as files:
        return Snapshot.open(files / _SNAPSHOT).load_into(target, files / _UPLOADS, replace=replace)


def migrate(source: Installation, target: Installation, *, replace: bool) -> Installation:
    """Copies a stopped installation, which stays as it is, into another."""
    source.require_existing()
    target.make_folders()
    with source.claim(), tempfile.TemporaryDirectory(dir=target.run_dir) as scratch:
        snapshot = Snapshot.take(source, Path(scratch) / _SNAPSHOT)
        return snapshot.load_into(target, source.uploads_dir, replace=replace)


def drill(installation: Installation, source: Repository, backup_id: str) -> None:
    """Restores into a scratch installation, verifies it, and compares the live wiki with it."""
    installation.make_folders()
    store = database.of(installation)
    with ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(dir=installation.run_dir))
        trial = Installation(Path(folder), installation.settings.values)
        if isinstance(store, MariaDB):
            trial = trial.overriding(cleanup.enter_context(store.scratch()))
        restored = restore(trial, source, backup_id)
        integrity.verify(restored)
        backed_up = integrity.revisions(restored)
    if store.is_installed() and (lost := integrity.report_losses(installation, backed_up)):
        raise click.ClickException(
            f"The backup is sound, but the live wiki lacks {lost} revisions."
        )
