"""Loads the synthetic example Lessons."""

import json
import tomllib

import click

from s3rm import bundle
from s3rm.admin.instance.installation import Installation


def load(installation: Installation) -> None:
    """Loads them once for each installation, so that a deleted example stays deleted."""
    loaded = installation.run_dir / "demo-loaded"
    if loaded.exists():
        return
    lessons = [
        {"id": lesson_id, "record_origin": "synthetic", "author": "Demo", **fields}
        for file in sorted((bundle.ROOT / "demo").glob("*.toml"))
        for lesson_id, fields in tomllib.loads(file.read_text(encoding="utf-8")).items()
    ]
    results = installation.records(
        "importLessons", stdin="".join(f"{json.dumps(lesson)}\n" for lesson in lessons)
    )
    if created := sum(result["status"] == "created" for result in results):
        click.echo(f"Loaded {created} example Lessons.", err=True)
    for result in results:
        if result["status"] == "refused":
            click.echo(f"Skipped the example {result['id']}: {result['message']}", err=True)
    loaded.touch()
