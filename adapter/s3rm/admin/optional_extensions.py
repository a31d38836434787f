"""Makes optional MediaWiki extensions available before the wiki is installed or updated."""

from pathlib import Path

from s3rm.admin.installation import Installation
from s3rm.environment import SettingError


def provide(installation: Installation) -> dict[str, str]:
    """Returns the settings that the wiki needs in order to load them."""
    named = installation.settings.text("S3RM_EXTENSIONS_DIR")
    if not named:
        return {}
    folder = Path(named).expanduser().resolve()
    if not folder.is_dir():
        raise SettingError("S3RM_EXTENSIONS_DIR must be a folder of MediaWiki extensions.")
    return {"S3RM_EXTENSIONS_DIR": str(folder)}
