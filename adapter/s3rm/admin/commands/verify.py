import click

from s3rm.admin import integrity
from s3rm.admin.installation import Installation, data_option


@click.command()
@data_option
def command(installation: Installation) -> None:
    """Check every revision against its seal and the rules, and derived tables against pages."""
    integrity.verify(installation)
