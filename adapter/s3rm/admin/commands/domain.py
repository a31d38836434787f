import ipaddress
import re
import socket

import click

from s3rm.admin.instance import lab
from s3rm.admin.instance.installation import Installation, data_option
from s3rm.admin.system.private_files import read_env

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"


def _host_name(text: str) -> str:
    try:
        name = text.strip().rstrip(".").encode("idna").decode().lower()
    except UnicodeError:
        name = ""
    if not re.fullmatch(rf"({_LABEL}\.)*(?!\d+$){_LABEL}", name):
        raise ValueError("give a bare host name, such as memory.example.org")
    return name


@click.command()
@data_option
@click.argument("domain", type=_host_name)
@click.option(
    "--expected-ip",
    "expected",
    type=ipaddress.ip_address,
    metavar="IP",
    required=True,
    multiple=True,
    help="This server's public address. Repeat it for several.",
)
def command(installation: Installation, domain: str, expected: tuple[Address, ...]) -> None:
    """Publish the lab deployment at https://DOMAIN, once DNS points there."""
    _check_dns(domain, set(expected))
    lab.initialise(installation)
    with installation.changing_settings():
        profiles = read_env(installation.env_file).get("COMPOSE_PROFILES", "").split(",")
        installation.store(
            {
                "S3RM_DOMAIN": domain,
                "S3RM_MCP_PUBLIC_URL": f"https://{domain}/mcp",
                "S3RM_WIKI_PUBLIC_URL": f"https://{domain}",
                "COMPOSE_PROFILES": ",".join(dict.fromkeys(filter(None, [*profiles, "domain"]))),
            }
        )
        lab.hand_over(installation)
    click.echo(
        f"Run `scripts/lab up` to serve https://{domain}/mcp.\n"
        f"Colleagues need the address and token in {lab.handover_file(installation).name}."
    )


def _check_dns(domain: str, expected: set[Address]) -> None:
    try:
        found = {ipaddress.ip_address(entry[4][0]) for entry in socket.getaddrinfo(domain, 443)}
    except OSError:
        raise click.ClickException(f"{domain} has no address in DNS yet.") from None
    versions = {address.version for address in expected}
    checked = {address for address in found if address.version in versions}
    if checked != expected:
        raise click.ClickException(
            f"{domain} resolves to {_listed(found)}, not to {_listed(expected)}."
        )
    if others := found - checked:
        click.echo(f"{domain} also resolves to {_listed(others)}: is that this server?", err=True)


def _listed(addresses: set[Address]) -> str:
    return ", ".join(sorted(map(str, addresses)))
