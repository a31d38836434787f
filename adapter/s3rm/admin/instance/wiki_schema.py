"""Creates the wiki's tables, and updates them when the code has changed."""

import hashlib
import tempfile
from pathlib import Path

import click

from s3rm import bundle
from s3rm.admin.instance import credentials, database
from s3rm.admin.instance.installation import Installation
from s3rm.admin.system import mediawiki


def ensure(installation: Installation, *, force_update: bool = False) -> None:
    store = database.of(installation)
    stamp = installation.run_dir / "schema.sha256"
    if not store.is_installed():
        click.echo("Installing the wiki...", err=True)
        stamp.unlink(missing_ok=True)
        with store.installing() as options:
            _install(installation, options)
    fingerprint = _fingerprint(installation)
    if force_update or not stamp.exists() or stamp.read_text() != fingerprint:
        installation.maintenance("update", "--quick")
        stamp.write_text(fingerprint)


def _install(installation: Installation, database_options: dict[str, str]) -> None:
    settings = installation.settings
    with tempfile.TemporaryDirectory(dir=installation.run_dir) as name:
        scratch = Path(name)
        (scratch / "admin").write_text(settings.required(credentials.ADMIN_PASSWORD))
        (scratch / "database").write_text(settings.text(credentials.DB_PASSWORD))
        options = {
            **database_options,
            "confpath": name,
            "dbname": settings.required("S3RM_DB_NAME"),
            "dbpassfile": scratch / "database",
            "lang": settings.required("S3RM_WIKI_LANGUAGE"),
            "passfile": scratch / "admin",
            "scriptpath": "",
            "server": installation.public_wiki_url,
        }
        installation.maintenance(
            "install",
            *(f"--{option}={value}" for option, value in options.items()),
            "Wiki",
            settings.required("S3RM_WIKI_ADMIN_USER"),
            # The installer refuses to run beside a settings file. The one it writes is thrown away.
            MW_CONFIG_FILE=f"{name}/absent.php",
        )


def _fingerprint(installation: Installation) -> str:
    """Covers whatever can change the tables that the code expects."""
    extension = bundle.ROOT / "extension"
    files = [
        extension / "extension.json",
        *extension.rglob("*.sql"),
        bundle.ROOT / "schema" / "lesson.schema.json",
        *bundle.ROOT.glob("settings/*.php"),
        *installation.data_dir.glob("LocalSettings.local.php"),
    ]
    if optional := installation.settings.text("S3RM_EXTENSIONS_DIR"):
        files += Path(optional).glob("*/extension.json")
    digest = hashlib.sha256(str(mediawiki.version_in(installation.mediawiki_dir)).encode())
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()
