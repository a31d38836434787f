import click

from s3rm.admin.instance.installation import Installation, data_option


@click.command()
@data_option
def command(installation: Installation) -> None:
    """Remake everything that is derived from pages. The wiki can stay in use."""
    for script in ("rebuildDerived", "refreshPages"):
        click.echo(installation.maintenance(script).stdout, nl=False)
