"""Finds MediaWiki 1.43: a named folder, else Debian's package, else the release archive."""

import re
import tempfile
from pathlib import Path

import click

from s3rm.admin.system.locks import flocked
from s3rm.admin.system.mediawiki import debian, release
from s3rm.environment import Environment, SettingError
from s3rm.hashes import sha256_hex

SERIES = "1.43"


def cache_dir(env: Environment) -> Path:
    """Downloads that every installation of this user shares."""
    default = Path(env.text("XDG_CACHE_HOME", "~/.cache")) / "s3rm"
    return Path(env.text("S3RM_CACHE_DIR", str(default))).expanduser().resolve()


def version_in(folder: Path) -> str | None:
    defines = folder / "includes" / "Defines.php"
    found = defines.is_file() and re.search(r"'MW_VERSION', '([^']+)'", defines.read_text())
    return found[1] if found else None


def locate(env: Environment) -> Path:
    if named := env.text("S3RM_MEDIAWIKI_DIR"):
        folder = Path(named).expanduser().resolve()
        if not _is_supported(folder):
            found = version_in(folder) or "none"
            raise SettingError(
                f"S3RM_MEDIAWIKI_DIR must be a folder with MediaWiki {SERIES}; found {found}."
            )
        return folder
    url = env.text("S3RM_MEDIAWIKI_URL")
    source = f"-{sha256_hex(url)[:12]}" if url else ""
    folder = cache_dir(env) / f"mediawiki-{SERIES}{source}"
    if not folder.is_dir():
        _fetch(env, folder)
    return folder


def _is_supported(folder: Path) -> bool:
    return (version_in(folder) or "").startswith(f"{SERIES}.")


def _fetch(env: Environment, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (
        flocked(folder.parent / "mediawiki.lock"),
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
    ):
        if folder.is_dir():
            return
        unpacked = None if env.text("S3RM_MEDIAWIKI_URL") else debian.unpack(Path(scratch))
        unpacked = unpacked or release.unpack(env, Path(scratch))
        if not _is_supported(unpacked):
            found = version_in(unpacked) or "none"
            raise click.ClickException(f"The download must hold MediaWiki {SERIES}; found {found}.")
        unpacked.rename(folder)
