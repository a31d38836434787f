"""Checks the stored history against its seals and rules."""

import click

from s3rm.admin.installation import Installation


def verify(installation: Installation) -> None:
    """Prints each problem, and fails if there is one."""
    *problems, totals = installation.records("verifyHistory")
    for problem in problems:
        revision = f" revision {problem['revision']}" if problem["revision"] else ""
        click.echo(f"Lesson:{problem['id']}{revision}: {problem['message']}")
    checked = (
        f"{totals['lessons']} Lessons, {totals['revisions']} revisions and {totals['seals']} seals"
    )
    if problems:
        raise click.ClickException(f"Problems found in {checked}: {len(problems)}.")
    click.echo(f"Verified {checked}: no problems.")
