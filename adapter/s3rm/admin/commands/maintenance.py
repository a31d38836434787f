import os

import click

from s3rm.admin.instance.installation import Installation, data_option


@click.command(context_settings={"ignore_unknown_options": True})
@data_option
@click.argument("script")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(installation: Installation, script: str, arguments: tuple[str, ...]) -> None:
    """Run a MediaWiki maintenance script, such as dumpBackup."""
    installation.require_existing()
    line = installation.maintenance_command(script, *arguments)
    os.execve(line[0], line, installation.wiki_environment())
