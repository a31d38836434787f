"""The options by which `s3rm restore` and `s3rm drill` choose a backup."""

import click

from s3rm.admin.backup.repository import FIRST, SECOND, Repository
from s3rm.admin.instance.installation import Installation

backup_argument = click.argument("backup_id", default="latest")
second_option = click.option("--second", is_flag=True, help="Use the second repository.")
replace_option = click.option(
    "--replace", is_flag=True, help="Replace the wiki that is there, keeping a copy of it."
)


def chosen_repository(installation: Installation, *, second: bool) -> Repository:
    return Repository.from_settings(installation.settings, SECOND if second else FIRST)
