"""The PHP that runs the wiki."""

import os
import re
import subprocess

import click

from s3rm import bundle
from s3rm.admin.system import programs
from s3rm.environment import Environment

_OLDEST = (8, 1)
_PACKAGE_OF_MODULE = {
    "ctype": "php-common",
    "dom": "php-xml",
    "fileinfo": "php-common",
    "iconv": "php-common",
    "intl": "php-intl",
    "mbstring": "php-mbstring",
    "pcntl": "php-cli",
    "xml": "php-xml",
    "xmlreader": "php-xml",
}
_TRACE_OR_LOG = r"\s*(#\d+ |Backtrace|Stack trace|thrown in|PHP Deprecated)"
_DRIVERS = {"sqlite": {"pdo_sqlite": "php-sqlite3"}, "mariadb": {"mysqli": "php-mysql"}}


def program() -> str:
    return programs.require("php", package="php-cli php-intl php-mbstring php-xml php-sqlite3")


def check(database: str) -> str:
    """Returns PHP's version, as in `8.2`, if it can run the wiki on this kind of database."""
    report = 'echo "\\n", PHP_VERSION, " ", implode(" ", get_loaded_extensions());'
    full_version, *loaded = programs.last_line(programs.run([program(), "-r", report])).split()
    major, minor = map(int, full_version.split(".")[:2])
    if (major, minor) < _OLDEST:
        raise click.ClickException(f"PHP 8.1 or later is needed, and this is {full_version}.")
    needed = _PACKAGE_OF_MODULE | _DRIVERS[database]
    if missing := sorted(set(needed) - set(loaded)):
        packages = " ".join(sorted({needed[module] for module in missing}))
        raise click.ClickException(
            f"PHP lacks these modules: {', '.join(missing)} (on Debian: {packages})."
        )
    return f"{major}.{minor}"


def ini_scan_path(env: Environment) -> str:
    """Adds the shipped php.ini to PHP's own; an empty entry stands for the built-in folder."""
    return env.text("PHP_INI_SCAN_DIR") + os.pathsep + str(bundle.ROOT / "deploy" / "php")


def failure(script: str, result: subprocess.CompletedProcess[str]) -> click.ClickException:
    """One line that says why a script failed, without PHP's stack trace."""
    lines = [
        line.strip()
        for line in (result.stderr.strip() or result.stdout).splitlines()
        if line.strip() and not re.match(_TRACE_OR_LOG, line)
    ]
    # An exception gives its cause first; a script that gives up, last.
    words = " ".join(line[:300] for line in [*lines[:3], *lines[3:][-2:]])
    return click.ClickException(f"{script} failed: {words}")
