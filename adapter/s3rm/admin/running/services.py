"""How each long-running process is started."""

import os
import sys
from pathlib import Path

from s3rm import bundle
from s3rm.admin.instance import credentials, database
from s3rm.admin.instance.installation import Installation
from s3rm.admin.system import php, programs
from s3rm.admin.system.supervisor import Service

# A writer that waits for its turn holds a worker, and readers need the rest.
_EMBEDDED_WORKERS = 12
_DEPLOY = bundle.ROOT / "deploy"


def embedded_wiki(installation: Installation, address: str) -> Service:
    log = _log(installation, "wiki")
    # -q drops the request log, which would hold people's queries.
    command = [php.program(), "-q", "-d", f'error_log="{log}"', "-S", address]
    command += ["-t", str(installation.mediawiki_dir), str(_DEPLOY / "router.php")]
    env = installation.wiki_environment() | {"PHP_CLI_SERVER_WORKERS": str(_EMBEDDED_WORKERS)}
    return Service("wiki", command, env, log)


def php_fpm(installation: Installation, socket: Path) -> Service:
    version = php.check(database.of(installation).kind)
    command = [programs.require(f"php-fpm{version}", "php-fpm", package="php-fpm")]
    command += ["--nodaemonize", "--force-stderr", "--fpm-config", str(_DEPLOY / "php-fpm.conf")]
    if os.geteuid() == 0:
        command.append("--allow-to-run-as-root")
    workers = installation.settings.number("S3RM_WIKI_WORKERS", 24, 2, 1000)
    env = {"FPM_SOCKET": str(socket), "FPM_WORKERS": str(workers)}
    return Service("php-fpm", command, installation.wiki_environment() | env)


def fastcgi_bridge(socket: Path, host: str, port: int) -> Service:
    """Gives php-fpm an HTTP port, which the adapter and the public Caddy both use."""
    command = [programs.require("caddy", package="caddy"), "run", "--adapter", "caddyfile"]
    env = {
        "FPM_SOCKET": str(socket),
        "ROUTER_DIR": str(_DEPLOY),
        "LISTEN_HOST": host,
        "LISTEN_PORT": str(port),
        "HOME": str(socket.parent),
    }
    return Service("web server", [*command, "--config", str(_DEPLOY / "wiki.Caddyfile")], env)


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
