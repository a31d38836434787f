"""The little that the commands do to a database directly, for each of the two kinds."""

from s3rm.admin.instance import wiki_settings
from s3rm.admin.instance.database.mariadb import MariaDB
from s3rm.admin.instance.database.sqlite import SQLite
from s3rm.admin.instance.installation import Installation


def of(installation: Installation) -> SQLite | MariaDB:
    settings = installation.settings
    wiki_settings.check(settings)
    if settings.required("S3RM_DB_TYPE").lower() == MariaDB.kind:
        return MariaDB.from_settings(settings)
    return SQLite(installation.data_dir / "db", settings.required("S3RM_DB_NAME"))
