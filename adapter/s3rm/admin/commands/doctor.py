import click

from s3rm.admin.instance.installation import Installation, data_option
from s3rm.admin.running import checkup


@click.command()
@data_option
def command(installation: Installation) -> None:
    """Check a running installation, and say how to fix what is wrong."""
    installation.require_existing()
    problems = 0
    for topic, findings in checkup.examine(installation):
        if not findings:
            click.echo(f"ok       {topic}")
        for finding in findings:
            if finding.serious:
                problems += 1
            level = "PROBLEM" if finding.serious else "note"
            click.echo(f"{level:8} {topic}: {finding.what}\n         Fix: {finding.fix}")
    if problems:
        raise click.ClickException(f"Problems found: {problems}.")
