"""How each long-running process is started."""

import sys
from pathlib import Path

from s3rm import bundle
from s3rm.admin import credentials, php
from s3rm.admin.installation import Installation
from s3rm.admin.supervisor import Service

# A writer that waits for its turn holds a worker, and readers need the rest.
_EMBEDDED_WORKERS = 12


def embedded_wiki(installation: Installation, address: str) -> Service:
    log = _log(installation, "wiki")
    # -q drops the request log, which would hold people's queries.
    command = [php.program(), "-q", "-d", f'error_log="{log}"', "-S", address]
    command += ["-t", str(installation.mediawiki_dir), str(bundle.ROOT / "deploy" / "router.php")]
    env = installation.wiki_environment() | {"PHP_CLI_SERVER_WORKERS": str(_EMBEDDED_WORKERS)}
    return Service("wiki", command, env, log)


def job_runner(installation: Installation) -> Service:
    status = installation.settings.required("S3RM_JOB_STATUS_FILE")
    command = installation.maintenance_command("runJobLoop", "--status", status)
    return Service(
        "job runner", command, installation.wiki_environment(), _log(installation, "jobs")
    )


def adapter(installation: Installation) -> Service:
    env = credentials.visible_to(credentials.Reader.ADAPTER, installation.settings.values)
    # -P keeps a stray module in the working folder from shadowing ours.
    command = [sys.executable, "-P", "-m", "s3rm.server"]
    return Service("adapter", command, env, _log(installation, "adapter"))


def _log(installation: Installation, name: str) -> Path:
    return installation.data_dir / "logs" / f"{name}.log"
