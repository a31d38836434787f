"""What `s3rm doctor` looks at."""

import re
import shlex
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import click

from s3rm.admin.backup.tasks import last_backup_file
from s3rm.admin.instance import accounts, credentials, lab, optional_extensions
from s3rm.admin.instance.installation import Installation
from s3rm.admin.pages import managed_pages
from s3rm.admin.running import outside_view
from s3rm.admin.system import probes
from s3rm.audience import PRIVATE, is_private
from s3rm.web.settings import JOB_STATUS_SECONDS

_PRIVILEGED_GROUPS = "sysop|bureaucrat|interface-admin|suppress"
_START = "Start the installation, or read its logs if it is running."


@dataclass(frozen=True)
class Finding:
    what: str
    fix: str
    serious: bool = True


def examine(installation: Installation) -> Iterator[tuple[str, list[Finding]]]:
    for topic, check in _CHECKS.items():
        try:
            yield topic, list(check(installation))
        except click.ClickException as error:
            yield topic, [Finding(error.message, _START)]


def _adapter(installation: Installation) -> Iterator[Finding]:
    url = f"{installation.mcp_url.rstrip('/').removesuffix('/mcp')}/readyz"
    if not probes.answers(installation.settings.text("S3RM_DOCTOR_READY_URL", url)):
        yield Finding("The adapter is not ready.", _START)


def _rights(installation: Installation) -> Iterator[Finding]:
    fix = "Run `s3rm bootstrap`. If that fails, take the change out of LocalSettings.local.php."
    for problem in accounts.rights_problems(installation):
        yield Finding(problem, fix)


def _audience(installation: Installation) -> Iterator[Finding]:
    private = is_private(installation.settings)
    restart = f"Restart the wiki and every adapter with {PRIVATE}={str(private).lower()}."
    for place, lets_in in outside_view.try_as_stranger(installation):
        if lets_in is None:
            fix = "From a computer that reaches it, check that it asks for a login."
            if private:
                yield Finding(f"{place} could not be tried from here.", fix, serious=False)
        elif lets_in and private:
            fix = f"{restart} Then look for a read right in LocalSettings.local.php."
            yield Finding(f"A stranger can read through {place}.", fix)
        elif not lets_in and not private:
            yield Finding(f"{place} refuses visitors, though the lab is set to be public.", restart)


def _administrators(installation: Installation) -> Iterator[Finding]:
    settings = installation.settings
    expected = {settings.text("S3RM_WIKI_ADMIN_USER"), *settings.items("S3RM_WIKI_OTHER_ADMINS")}
    api = accounts.reader(installation)
    users = api.query(list="allusers", augroup=_PRIVILEGED_GROUPS, aulimit="max")["allusers"]
    for name in sorted({user["name"] for user in users} - expected):
        yield Finding(
            f"{name} is an administrator too.",
            "Remove the groups on Special:UserRights, or add the name to S3RM_WIKI_OTHER_ADMINS.",
        )


def _secrets(installation: Installation) -> Iterator[Finding]:
    settings = installation.settings
    names_by_hash = defaultdict(set, {settings.text(credentials.TOKEN_HASH): {credentials.TOKEN}})
    for name in filter(credentials.is_secret, settings.values):
        for value in settings.items(name) if name.endswith("_KEYS") else [settings.text(name)]:
            if value:
                names_by_hash[credentials.token_hash(value)].add(name)
    for names in names_by_hash.values():
        if len(names) > 1:
            yield Finding(
                f"{' and '.join(sorted(names))} have the same value.",
                "Replace all but one, with `s3rm rotate` or in .env.",
            )


def _file_modes(installation: Installation) -> Iterator[Finding]:
    private = [
        installation.env_file,
        installation.connection_file,
        lab.handover_file(installation),
        installation.run_dir,
        installation.data_dir / "db",
    ]
    for path in private:
        if path.exists() and path.stat().st_mode & 0o077:
            yield Finding(f"Other users can open {path}.", f"chmod go= {shlex.quote(str(path))}")


def _pages(installation: Installation) -> Iterator[Finding]:
    for title in managed_pages.sync(installation, dry_run=True):
        yield Finding(f"{title} differs from the project's file.", "Run `s3rm bootstrap`.")


def _extensions(installation: Installation) -> Iterator[Finding]:
    api = accounts.reader(installation)
    extensions = api.query(meta="siteinfo", siprop="extensions")["extensions"]
    loaded = {each["name"]: each.get("version", "0") for each in extensions}
    fix = (
        "Run `scripts/lab update`, or restart `s3rm up` and read what it says. "
        "A folder of your own in S3RM_EXTENSIONS_DIR is yours to update."
    )
    for name, minimum in optional_extensions.minimum_versions().items():
        if name not in loaded:
            if installation.settings.text("S3RM_EXTENSIONS_DIR"):
                yield Finding(f"{name} is not installed.", fix, serious=False)
        elif _release(loaded[name]) < _release(minimum):
            yield Finding(f"{name} {loaded[name]} is older than the minimum, {minimum}.", fix)


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _job_runner(installation: Installation) -> Iterator[Finding]:
    age = _age(Path(installation.settings.required("S3RM_JOB_STATUS_FILE")))
    if age is None or age > JOB_STATUS_SECONDS:
        yield Finding("The job runner has stalled or stopped.", "Read its log, then restart it.")


def _backup(installation: Installation) -> Iterator[Finding]:
    settings = installation.settings
    hours = settings.number("S3RM_BACKUP_MAX_AGE_HOURS", 48, 1, 100_000)
    age = _age(last_backup_file(installation))
    if age is None:
        yield Finding(
            "There is no backup yet.",
            "Set S3RM_BACKUP_REPOSITORY and S3RM_BACKUP_PASSWORD, and run `s3rm backup` daily.",
            serious=bool(settings.text("S3RM_BACKUP_REPOSITORY")),
        )
    elif age > hours * 3600:
        yield Finding(
            f"The last backup is {age // 3600:.0f} hours old.",
            "Run `s3rm backup`, and check the timer that should.",
        )


def _age(file: Path) -> float | None:
    return time.time() - file.stat().st_mtime if file.exists() else None


_CHECKS: dict[str, Callable[[Installation], Iterator[Finding]]] = {
    "adapter": _adapter,
    "rights": _rights,
    "who can read": _audience,
    "administrators": _administrators,
    "secrets": _secrets,
    "file modes": _file_modes,
    "managed pages": _pages,
    "extensions": _extensions,
    "job runner": _job_runner,
    "backup": _backup,
}
