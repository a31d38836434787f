"""Makes Page Forms and Semantic MediaWiki available before the wiki is installed or updated."""

import hashlib
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click

from s3rm import bundle
from s3rm.admin import mediawiki, programs
from s3rm.admin.installation import Installation
from s3rm.environment import Environment, SettingError

_PACKAGES = {"PageForms": "page-forms", "SemanticMediaWiki": "semantic-media-wiki"}
_PATIENCE_SECONDS = 300
# A machine without the registry should not wait for it at every start.
_RETRY_SECONDS = 24 * 3600


def provide(installation: Installation) -> dict[str, str]:
    """Returns the settings that the wiki needs in order to load them."""
    folder, reason = _find(installation.settings)
    if folder is None or not (folder / "PageForms" / "extension.json").is_file():
        click.echo(f"The built-in form is in use, not Page Forms: {reason}.", err=True)
    return {"S3RM_EXTENSIONS_DIR": str(folder)} if folder else {}


def _find(settings: Environment) -> tuple[Path | None, str]:
    """The extensions' folder, and the reason to give if Page Forms is not there."""
    if named := settings.text("S3RM_EXTENSIONS_DIR"):
        folder = Path(named).expanduser().resolve()
        if not folder.is_dir():
            raise SettingError("S3RM_EXTENSIONS_DIR must be a folder of MediaWiki extensions.")
        return folder, "S3RM_EXTENSIONS_DIR has no PageForms"
    if not settings.flag("S3RM_EXTENSIONS_INSTALL", default=True):
        return None, "S3RM_EXTENSIONS_INSTALL is off"

    pins = (bundle.ROOT / "composer.json").read_bytes()
    folder = mediawiki.cache_dir(settings) / f"extensions-{hashlib.sha256(pins).hexdigest()[:12]}"
    if folder.is_dir():
        return folder, f"{folder} is incomplete; remove it"
    composer = programs.find("composer")
    if not composer:
        return None, "Composer is not installed"
    failure = folder.with_suffix(".failed")
    if failure.exists() and time.time() - failure.stat().st_mtime < _RETRY_SECONDS:
        return None, failure.read_text()
    try:
        _install(composer, pins, folder)
    except (click.ClickException, OSError) as error:
        with suppress(OSError):
            failure.write_text(str(error))
        return None, str(error)
    return folder, ""


def _install(composer: str, pins: bytes, folder: Path) -> None:
    """The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staging = Path(scratch, "extensions")
        staging.mkdir()
        (staging / "composer.json").write_bytes(pins)
        _run_composer(composer, staging)
        # Composer's plugin would do this, but no fetched code is run while installing.
        for name, package in _PACKAGES.items():
            (staging / name).symlink_to(f"vendor/mediawiki/{package}")
        if not folder.exists():
            staging.rename(folder)


def _run_composer(composer: str, folder: Path) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("S3RM_")}
    try:
        result = subprocess.run(
            [composer, "install", "--no-dev", "--no-plugins", "--no-scripts", "--no-interaction"],
            cwd=folder,
            # A wide terminal keeps an error message on one line.
            env=env | {"COMPOSER_ALLOW_SUPERUSER": "1", "COLUMNS": "1000"},
            capture_output=True,
            text=True,
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise click.ClickException("Composer's registry did not answer in time") from None
    if result.returncode:
        lines = (line.strip(" -") for line in result.stderr.splitlines())
        causes = [line for line in lines if "error" in line or " requires " in line]
        cause = causes[0][:200] if causes else f"exit code {result.returncode}"
        raise click.ClickException(f"Composer could not fetch the extensions ({cause})")
