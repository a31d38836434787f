"""The wiki pages that are kept as files in this project."""

import json

from s3rm import bundle
from s3rm.admin.installation import Installation


def wanted(installation: Installation) -> dict[str, str]:
    """Each managed page's title and text."""
    return {
        f"Template:{file.stem.replace('_', ' ')}": file.read_text(encoding="utf-8")
        for file in sorted((bundle.ROOT / "templates").glob("*.wikitext"))
    }


def sync(installation: Installation, *, dry_run: bool = False) -> list[str]:
    """Brings the wiki's copies up to date, and returns the titles that differed."""
    records = installation.records(
        "syncPages", *(["--dry-run"] if dry_run else []), stdin=json.dumps(wanted(installation))
    )
    return [record["title"] for record in records if record["status"] != "unchanged"]
