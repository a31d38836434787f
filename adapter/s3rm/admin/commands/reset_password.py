import click

from s3rm.admin.instance.installation import Installation, data_option

# Each start sets these accounts' passwords from .env.
_ROTATED = {"S3RM_WIKI_ADMIN_USER": "admin-password", "S3RM_WIKI_USERNAME": "agent-password"}


@click.command()
@data_option
@click.argument("name")
def command(installation: Installation, name: str) -> None:
    """Give the wiki account NAME a temporary password."""
    settings = installation.settings
    rotated = {settings.required(key).replace("_", " "): secret for key, secret in _ROTATED.items()}
    exceptions = (f"--except={account}" for account in rotated)
    found = installation.records("resetPassword", f"--user={name}", *exceptions)
    if not found:
        raise click.ClickException(f'No person has the account "{name}". See Special:ListUsers.')
    [account] = found
    if secret := rotated.get(account["name"]):
        raise click.ClickException(
            f"The password of {account['name']} is in .env. `s3rm rotate {secret}` replaces it."
        )
    click.echo(f"Temporary password of {account['name']}: {account['password']}")
    click.echo(f"It works for {account['days']} days. At login the wiki asks for a new one.")
    if account["blocked"]:
        click.echo("The account is blocked, and cannot log in until Special:Unblock lifts that.")
