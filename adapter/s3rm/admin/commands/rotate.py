import click

from s3rm.admin.instance import credentials
from s3rm.admin.instance.installation import Installation, data_option
from s3rm.admin.system.private_files import read_env

_SECRETS = {
    "hmac-key": credentials.HMAC_KEY,
    "bot-password": credentials.BOT_PASSWORD,
    "agent-password": credentials.AGENT_PASSWORD,
    "admin-password": credentials.ADMIN_PASSWORD,
    "wiki-secret-key": credentials.WIKI_SECRET_KEY,
    "proxy-secret": credentials.PROXY_SECRET,
}


@click.command()
@data_option
@click.argument("secret", type=click.Choice(list(_SECRETS)))
def command(installation: Installation, secret: str) -> None:
    """Replace a secret in .env. For the write token, use `s3rm token rotate`."""
    installation.require_existing()
    with installation.changing_settings():
        name, settings = _SECRETS[secret], installation.settings
        if settings.text(name) != read_env(installation.env_file).get(name, ""):
            raise click.ClickException(f"{name} is set in the environment, so change it there.")
        value = credentials.new_secret(name)
        if name == credentials.HMAC_KEY:
            installation.store(credentials.retire(credentials.hmac_keys(settings), current=value))
        else:
            installation.store({name: value})
    click.echo(f"{name} is replaced. Restart `s3rm up`, or run `scripts/lab up`, to apply it.")
