"""Checks the stored history against its seals and rules, and against what it once held."""

import json
from pathlib import Path

import click

from s3rm.admin.instance.installation import Installation
from s3rm.lesson_schema import Json

_LOSS_ADVICE = (
    "Restore a backup to get them back. If they were removed on purpose, "
    "run `s3rm verify --accept-losses`."
)


def verify(installation: Installation) -> None:
    """Prints each problem and note, and fails if there is a problem."""
    *lines, totals = installation.records("verifyHistory")
    for line in lines:
        click.echo(f"{_place(line)}: {line.get('message') or line['note']}")
    lost = report_losses(installation, _backed_up_revisions(installation))
    checked = (
        f"{totals['lessons']} Lessons, {totals['revisions']} revisions and {totals['seals']} seals"
    )
    if problems := lost + len([line for line in lines if "message" in line]):
        raise click.ClickException(f"Problems found in {checked}: {problems}.")
    click.echo(f"Verified {checked}: no problems.")


def revisions(installation: Installation) -> str:
    """Lists every revision of every Lesson, in the form that `report_losses` takes."""
    return json.dumps(installation.records("findLosses", "list")[0])


def report_losses(installation: Installation, expected: str) -> int:
    """Prints and counts the revisions that `expected` or the wiki names and the wiki lacks."""
    losses = installation.records("findLosses", "report", stdin=expected)
    for loss in losses:
        click.echo(f"{_place(loss)}: It has vanished from the database.")
    if losses:
        click.echo(_LOSS_ADVICE)
    return len(losses)


def log_losses(installation: Installation, *, accept: bool = False) -> int:
    """Puts the losses into the wiki's log, where no rebuild or later backup erases their sign."""
    expected = _backed_up_revisions(installation)
    return len(installation.records("findLosses", "accept" if accept else "log", stdin=expected))


def backed_up_revisions_file(installation: Installation) -> Path:
    return installation.run_dir / "last-backup-revisions.json"


def _backed_up_revisions(installation: Installation) -> str:
    file = backed_up_revisions_file(installation)
    return file.read_text() if file.exists() else ""


def _place(line: Json) -> str:
    page = line.get("page") or f"Lesson:{line['id']}"
    return f"{page} revision {line['revision']}" if line.get("revision") else page
