"""Makes Page Forms and Semantic MediaWiki available before the wiki is installed or updated."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import click

from s3rm import bundle
from s3rm.admin import programs
from s3rm.admin.installation import Installation
from s3rm.environment import SettingError

_PACKAGES = {"PageForms": "page-forms", "SemanticMediaWiki": "semantic-media-wiki"}
_PATIENCE_SECONDS = 300
# A machine without the registry should not wait for it at every start.
_RETRY_SECONDS = 24 * 3600


def provide(installation: Installation) -> dict[str, str]:
    """Returns the settings that the wiki needs in order to load them."""
    settings = installation.settings
    folder = own = installation.data_dir / "extensions"
    if named := settings.text("S3RM_EXTENSIONS_DIR"):
        folder = Path(named).expanduser().resolve()
    if folder != own:
        if not folder.is_dir():
            raise SettingError("S3RM_EXTENSIONS_DIR must be a folder of MediaWiki extensions.")
        reason = "S3RM_EXTENSIONS_DIR has no PageForms"
    elif settings.flag("S3RM_EXTENSIONS_INSTALL", default=True):
        reason = _try_installing(own, installation.run_dir / "composer-failure.txt")
    else:
        reason = "S3RM_EXTENSIONS_INSTALL is off"
    if not (folder / "PageForms" / "extension.json").is_file():
        click.echo(f"The built-in form is in use, not Page Forms: {reason}.", err=True)
    return {"S3RM_EXTENSIONS_DIR": str(folder)} if folder.is_dir() else {}


def install(folder: Path) -> None:
    """Fills `folder` with the pinned versions. A failure leaves it as it was."""
    pins = (bundle.ROOT / "composer.json").read_bytes()
    installed = folder / "composer.json"
    if installed.is_file() and installed.read_bytes() == pins:
        return
    if folder.is_dir() and any(folder.iterdir()) and not (folder / "PageForms").is_symlink():
        raise click.ClickException(f"{folder} holds files that s3rm did not install")
    composer = programs.require("composer", package="composer")
    staging = folder.with_name(f".{folder.name}.new")
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        (staging / "composer.json").write_bytes(pins)
        click.echo("Fetching Page Forms and Semantic MediaWiki...", err=True)
        _run_composer(composer, staging)
        for name, package in _PACKAGES.items():
            (staging / name).symlink_to(f"vendor/mediawiki/{package}")
        shutil.rmtree(folder, ignore_errors=True)
        staging.rename(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _try_installing(folder: Path, failure: Path) -> str:
    """Returns why it failed, if it did."""
    if failure.exists() and time.time() - failure.stat().st_mtime < _RETRY_SECONDS:
        return failure.read_text()
    try:
        install(folder)
    except click.ClickException as error:
        reason = error.message.rstrip(".")
        if programs.find("composer"):
            failure.write_text(reason)
        return reason
    return ""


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
