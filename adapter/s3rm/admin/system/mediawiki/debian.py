"""Unpacks Debian 13's MediaWiki without installing it, since the package pulls in Apache."""

import shutil
from pathlib import Path

import click

from s3rm.admin.system import programs

_SUITE = "trixie"
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_PACKAGES = ("mediawiki", "mediawiki-classes")


def unpack(scratch: Path) -> Path | None:
    """Returns MediaWiki's folder, or None where apt cannot supply it."""
    if not (shutil.which("apt-get") and _KEYRING.exists()):
        return None
    click.echo(f"Fetching MediaWiki from Debian ({', '.join(_PACKAGES)})...", err=True)
    for number, source in enumerate(_sources()):
        try:
            return _unpack_from(source, scratch / f"apt{number}")
        except click.ClickException as error:
            click.echo(f"No MediaWiki from {source.split()[1]}: {error.message}", err=True)
    return None


def _sources() -> list[str]:
    """The machine's own Debian mirrors, the security archive first."""
    targets = programs.run(
        ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"]
    )
    pairs = sorted({tuple(line.split()) for line in targets.splitlines()})
    return [
        f"{mirror} {_SUITE}{suffix}"
        for suffix in ("-security", "")
        for mirror, release in pairs
        if release in (f"bookworm{suffix}", f"trixie{suffix}", f"stable{suffix}")
    ]


def _unpack_from(source: str, state: Path) -> Path:
    for part in ("lists/partial", "cache/archives/partial", "parts"):
        (state / part).mkdir(parents=True)
    (state / "status").touch()
    (state / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {source} main\n")
    options = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "parts",
        "Dir::State::Lists": state / "lists",
        "Dir::State::Status": state / "status",
        "Dir::Cache": state / "cache",
        "Acquire::Languages": "none",
        "Acquire::Retries": 3,
    }
    apt = ["apt-get", "-q", *(f"-o{name}={value}" for name, value in options.items())]
    programs.run([*apt, "update"])
    programs.run([*apt, "download", *_PACKAGES], cwd=state)
    for package in state.glob("*.deb"):
        programs.run(["dpkg-deb", "--extract", package, state / "root"])
    folder = state / "root" / "usr" / "share" / "mediawiki"
    # These lead into /var and to any wiki that the machine already has.
    for entry in folder.iterdir():
        if entry.is_symlink():
            entry.unlink()
    (folder / "extensions").symlink_to("extensions-core")
    return folder
