"""Unpacks MediaWiki's release archive, once its checksum or signature has been checked."""

import http.client
import re
import shutil
import subprocess
import urllib.request
from pathlib import Path

import click

from s3rm.admin.system import programs
from s3rm.environment import Environment
from s3rm.hashes import file_sha256

_RELEASES_URL = "https://releases.wikimedia.org/mediawiki/1.43/"
# The list of releases is not signed, so it is never trusted to name an older one.
_KNOWN_PATCH = 14
_KEYS_URL = "https://www.mediawiki.org/keys/keys.txt"
# The release managers whom MediaWiki's official container image trusts.
_SIGNERS = (
    "1D98867E82982C8FE0ABC25F9B69B3109D3BB7B0",
    "441276E9CCD15F44F6D97D18C119E1A64D70938E",
    "7759DE19A22260232F251342FC4D45E75D14112B",
    "D7D6767D135A514BEB86E9BA75682B08E8A3FEC4",
    "E059C034E7A430583C252F4AA8F734246D73B586",
    "F7F780D82EBFB8A56556E7EE82403E59F9F8CD79",
)


def unpack(env: Environment, scratch: Path) -> Path:
    url, expected = env.text("S3RM_MEDIAWIKI_URL", _RELEASES_URL), env.text("S3RM_MEDIAWIKI_SHA256")
    if not expected:
        programs.require("gpg", package="gpg")
    if url.endswith("/"):
        # A checksum fits one release only.
        patch = _KNOWN_PATCH if expected else _newest_patch(url, scratch)
        url += f"mediawiki-1.43.{patch}.tar.gz"
    click.echo(f"Fetching MediaWiki from {url}...", err=True)
    archive = _download(url, scratch / "mediawiki.tar.gz")
    if expected:
        if file_sha256(archive) != expected.lower():
            raise click.ClickException(f"{url} does not match S3RM_MEDIAWIKI_SHA256.")
    else:
        trusted = {signer.upper() for signer in env.items("S3RM_MEDIAWIKI_SIGNERS") or _SIGNERS}
        signature = _download(f"{url}.sig", scratch / "signature")
        keys = _download(env.text("S3RM_MEDIAWIKI_KEYS_URL", _KEYS_URL), scratch / "keys")
        if not trusted & _signers(archive, signature, keys):
            raise click.ClickException(f"{url} has no valid signature from a trusted signer.")
    folder = scratch / "release"
    folder.mkdir()
    programs.run(["tar", "-xzf", archive, "-C", folder, "--strip-components=1", "--no-same-owner"])
    return folder


def _newest_patch(url: str, scratch: Path) -> int:
    listing = _download(url, scratch / "releases.html").read_bytes()
    patches = re.findall(rb"mediawiki-1\.43\.(\d{1,4})\.tar\.gz", listing)
    return max([_KNOWN_PATCH, *map(int, patches)])


def _download(url: str, target: Path) -> Path:
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "s3rm"})
        with urllib.request.urlopen(request, timeout=60) as reply, target.open("wb") as file:
            shutil.copyfileobj(reply, file)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise click.ClickException(
            f"Could not fetch {url} ({error}). Set S3RM_MEDIAWIKI_DIR to an unpacked MediaWiki."
        ) from None
    return target


def _signers(archive: Path, signature: Path, keys: Path) -> set[str]:
    """The primary fingerprints of the unrevoked keys that signed the archive."""
    home = keys.with_name("gnupg")
    home.mkdir(mode=0o700)
    program = programs.require("gpg", package="gpg")
    gpg = [program, "--batch", "--no-autostart", "--homedir", str(home), "--status-fd", "1"]
    subprocess.run([*gpg, "--import", keys], capture_output=True)
    status = subprocess.run([*gpg, "--verify", signature, archive], capture_output=True).stdout
    lines = [line.split() for line in status.decode(errors="replace").split("\n")]
    if any(line[1:2] == ["REVKEYSIG"] for line in lines):
        return set()
    return {line[-1] for line in lines if line[1:2] == ["VALIDSIG"]}
