import click

from s3rm.admin.instance.installation import Installation, data_option
from s3rm.admin.running.bootstrap import bootstrap


@click.command()
@data_option
def command(installation: Installation) -> None:
    """Reset the accounts, rights and managed pages of a running wiki."""
    installation.require_existing()
    for change in bootstrap(installation):
        click.echo(change)
    click.echo("Accounts, rights and managed pages are in order.")
