import base64
import json
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from s3rm.admin.instance import streaming
from s3rm.admin.instance.installation import Installation, data_option
from s3rm.audience import is_private, notice
from s3rm.lesson_schema import Json

_STATUSES = ("matched", "mismatched", "missing", "unverified")
_FAILING = ("mismatched", "missing")
# The wiki has the limit and words the refusal. This only spares reading a huge file to its end.
_MOST_READ = 32 * 2**20

_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")


@click.group()
def command() -> None:
    """Keep source files in the wiki, and check them against their verifications."""


@command.command()
@data_option
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--name", help="The name in the wiki.  [default: the file's own]")
@click.option("--replace", is_flag=True, help="Replace a kept file of that name.")
@_json_option
def add(
    installation: Installation,
    files: Sequence[Path],
    name: str | None,
    replace: bool,
    as_json: bool,
) -> None:
    """Keep a log, table or paper, and print its URL and SHA-256."""
    if name and len(files) > 1:
        raise click.UsageError("--name is for one file.")
    installation.require_existing()
    click.echo(f"Warning: {notice(private=is_private(installation.settings))}", err=True)
    requests = (_request(path, name or path.name) for path in files)
    refused = False
    with streaming.spooled(requests) as stdin:
        flags = ["--replace"] if replace else []
        reports = streaming.records(installation, "manageSources", "add", *flags, stdin=stdin)
        for report, path in zip(reports, files, strict=True):
            refused |= report["status"] == "refused"
            if as_json:
                click.echo(json.dumps({"file": str(path), **report}))
            elif report["status"] == "refused":
                click.echo(f"Refused {path}: {report['message']}", err=True)
            else:
                click.echo(f"{report['path']} ({report['status']})")
                click.echo(f"  URL      {report['url']}\n  SHA-256  {report['sha256']}")
    if refused:
        sys.exit(1)


def _request(path: Path, name: str) -> Json:
    with path.open("rb") as file:
        content = base64.b64encode(file.read(_MOST_READ)).decode()
    return {"name": name.encode(errors="replace").decode(), "base64": content}


@command.command()
@data_option
@_json_option
def check(installation: Installation, as_json: bool) -> None:
    """Compare each cited file with the SHA-256 that its last verification recorded.

    The exit status is 1 if one is mismatched or missing.
    """
    counts: Counter[str] = Counter()
    for report in streaming.records(installation, "manageSources", "check"):
        status = report["integrity_status"]
        counts[status] += 1
        line = f"{status:<11} {report['lesson_id']}  {report['evidence_id']}  {report['path']}"
        if status == "mismatched":
            line += f"\n  recorded {report['recorded_sha256']}"
            line += f"\n  current  {report['current_sha256']}"
        click.echo(json.dumps(report) if as_json else line)
    summary = ", ".join(f"{counts[status]} {status}" for status in _STATUSES if counts[status])
    click.echo(f"{summary or 'No evidence cites a kept file'}.", err=as_json)
    if any(counts[status] for status in _FAILING):
        sys.exit(1)
