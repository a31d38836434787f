import click

from s3rm.admin.client_setup.clients import CLIENTS
from s3rm.admin.client_setup.merging import write_entry
from s3rm.admin.client_setup.snippets import render_snippets
from s3rm.admin.instance.credentials import TOKEN
from s3rm.admin.instance.installation import Installation, data_option
from s3rm.environment import Environment
from s3rm.web.settings import AUTH_MODES, auth_mode, web_url

_ALIASES = {"claude": "claude-code", "vs-code": "vscode"}


@click.command(context_settings={"token_normalize_func": lambda word: _ALIASES.get(word, word)})
@data_option
@click.argument("client", type=click.Choice(list(CLIENTS), case_sensitive=False), required=False)
@click.option("--url", help="The /mcp address.  [default: the installation's]")
@click.option(
    "--mode",
    type=click.Choice(AUTH_MODES),
    help="How the server admits writers.  [default: the installation's, else token]",
)
@click.option("--write", is_flag=True, help="Merge the entry into the client's own file.")
def command(
    installation: Installation, client: str | None, url: str | None, mode: str | None, write: bool
) -> None:
    """Print the set-up for an MCP client, or for all of them."""
    url = url or installation.settings.text("S3RM_MCP_PUBLIC_URL")
    if not url:
        raise click.UsageError("Give the server's address with --url, or its folder with --data.")
    url = web_url(Environment({"--url": url}), "--url")
    mode = mode or auth_mode(installation.settings)
    if not write:
        click.echo(render_snippets(url, mode, names=[client] if client else CLIENTS))
    elif client:
        path = write_entry(CLIENTS[client], CLIENTS[client].entry(url, mode))
        click.echo(f"{render_snippets(url, mode, names=[])}\nWrote {path}. Restart the client.")
    else:
        raise click.UsageError("--write needs the name of a client.")
    if mode == "token":
        known = installation.connection_file.exists()
        source = f'"token" in {installation.connection_file}' if known else "the lab's write token"
        click.echo(f"Set {TOKEN} in the client's environment to {source}.")
