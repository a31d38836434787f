from pathlib import Path

import click

from s3rm.admin import optional_extensions


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def command(folder: Path) -> None:
    """Fetch Page Forms and Semantic MediaWiki into FOLDER, for S3RM_EXTENSIONS_DIR."""
    optional_extensions.install(folder)
    click.echo(f"Page Forms and Semantic MediaWiki are in {folder}.")
