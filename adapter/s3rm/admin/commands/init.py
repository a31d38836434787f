import click

from s3rm.admin.instance import lab
from s3rm.admin.instance.installation import Installation, data_option


@click.command()
@data_option
def command(installation: Installation) -> None:
    """Write the lab deployment's .env, with a different secret for each purpose."""
    lab.initialise(installation)
    click.echo(
        f"The settings are in .env, the write token in {lab.handover_file(installation).name}."
    )
