from typing import BinaryIO

import click

from s3rm.admin.instance.installation import Installation, data_option
from s3rm.admin.pages import dump, managed_pages


@click.group()
def command() -> None:
    """Keep the wiki's Form, Template, Property and Help pages in step with the project."""


@command.command()
@data_option
@click.option("--check", is_flag=True, help="Change nothing; exit with 1 if any page differs.")
def sync(installation: Installation, check: bool) -> None:
    """Write the managed pages that are missing or have been changed."""
    titles = managed_pages.sync(installation, dry_run=check)
    for title in titles:
        click.echo(f"{'Differs' if check else 'Wrote'}: {title}")
    if check and titles:
        raise click.ClickException("Managed pages have drifted. `s3rm pages sync` restores them.")
    click.echo("The managed pages are up to date.")


@command.command()
@data_option
@click.argument("file", type=click.File("wb", atomic=True), default="-")
@click.option(
    "--without",
    multiple=True,
    type=click.Choice(["PageForms", "SemanticMediaWiki"]),
    help="Leave out the pages for an extension that the wiki does not have.",
)
def export(installation: Installation, file: BinaryIO, without: tuple[str, ...]) -> None:
    """Write the managed pages as XML for Special:Import, to FILE or standard output."""
    pages = managed_pages.wanted(installation)
    file.write(dump.xml(page for page in pages if page.needs not in without))
