"""Installs the npm clients into a cache, and runs them in an empty, offline environment."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from s3rm.admin.system.mediawiki import cache_dir
from s3rm.environment import Environment
from support.loopback import serving

HERE = Path(__file__).parent
DEADLINE_SECONDS = 240


@pytest.fixture(scope="session")
def node_modules():
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    version = hashlib.sha256((HERE / "package-lock.json").read_bytes()).hexdigest()[:12]
    folder = cache_dir(Environment(os.environ)) / f"npm-clients-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            for name in ("package.json", "package-lock.json"):
                shutil.copy(HERE / name, folder)
            subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit"], cwd=folder, check=True)
            (folder / "installed").touch()
    if not list(folder.glob("node_modules/node-linux-*")):
        pytest.skip("npm has no Node 22 for this system")
    return folder / "node_modules"


class Programs:
    def __init__(self, node_modules, home, dead_end):
        self.node_modules, self.home = node_modules, home
        folders = [
            *node_modules.glob("node-linux-*/bin"),
            *node_modules.glob("@anthropic-ai/claude-code-linux-*"),
            node_modules / ".bin",
            os.defpath,
        ]
        self.env = {
            "HOME": str(home),
            "PATH": os.pathsep.join(map(str, folders)),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "NO_COLOR": "1",
            # Whatever a client would send to its maker ends at a listener of ours.
            **dict.fromkeys(("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"), dead_end),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
        }

    def start(self, *command, **env):
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        words = [str(each) for each in command]
        return subprocess.Popen(
            words, env=self.env | env, cwd=self.home, text=True, stderr=subprocess.STDOUT, **pipes
        )

    def run(self, *command, check=True, **env):
        """Everything that the program printed."""
        with self.start(*command, **env) as process:
            try:
                output, _ = process.communicate(timeout=DEADLINE_SECONDS)
            finally:
                process.kill()
        assert not (check and process.returncode), output
        return output


@pytest.fixture
def programs(node_modules, tmp_path):
    with serving(lambda *_: (403, [], b"")) as port:
        yield Programs(node_modules, tmp_path, f"http://127.0.0.1:{port}")
