import json
from pathlib import Path

import click

from s3rm.admin.instance.credentials import TOKEN, TOKEN_HASH, new_secret, token_hash
from s3rm.admin.instance.installation import Installation, data_option
from s3rm.admin.system.private_files import read_env, write_private
from s3rm.web.settings import TOKEN_HASHES_FILE


@click.group()
def command() -> None:
    """Look after the write token."""


@command.command()
@data_option
def rotate(installation: Installation) -> None:
    """Replace the write token, and print the new one."""
    installation.require_existing()
    with installation.changing_settings():
        settings, stored = installation.settings, read_env(installation.env_file)
        token = new_secret(TOKEN)
        # Only the embedded default keeps the token itself.
        installation.store({TOKEN_HASH: token_hash(token), TOKEN: token if TOKEN in stored else ""})
        if installation.connection_file.exists():
            connection = json.loads(installation.connection_file.read_text()) | {"token": token}
            installation.write_connection(connection)
        click.echo(token)

        hashes = Path(settings.required("S3RM_STATE_DIR")) / TOKEN_HASHES_FILE
        if hashes.parent.is_dir():
            earlier = hashes.read_text().split() if hashes.exists() else []
            chain = dict.fromkeys([*earlier, settings.text(TOKEN_HASH).lower(), token_hash(token)])
            write_private(hashes, "\n".join(chain) + "\n")
            # The adapter may run as another user, and hashes of random tokens give nothing away.
            hashes.chmod(0o644)
    click.echo(
        f"Give colleagues this token for {TOKEN}. An adapter that keeps its state in "
        f"{hashes.parent} refuses the old one from now on; restart any other with the new .env.",
        err=True,
    )
