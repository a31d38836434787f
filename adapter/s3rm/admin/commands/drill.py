import click

from s3rm.admin.backup import options, tasks
from s3rm.admin.instance.installation import Installation, data_option


@click.command()
@data_option
@options.backup_argument
@options.second_option
def command(installation: Installation, backup_id: str, second: bool) -> None:
    """Restore a backup into a scratch copy and verify it. The live data is not touched."""
    tasks.drill(installation, options.chosen_repository(installation, second=second), backup_id)
