import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from s3rm import bundle
from support.mcp import connect_blocking

# Top-level names that an installed s3rm has no use for.
NOT_BUNDLED = {"adapter", "requirements", "scripts", "tests"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a Git repository of its own."""
    folder = tmp_path_factory.mktemp("source") / "repository"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "node_modules", "dist", "*.env")
    shutil.copytree(bundle.ROOT, folder, ignore=ignored)
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for args in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Everything"]):
        subprocess.run([*git, *args], check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=repository, check=True, capture_output=True)
    return next(folder.iterdir())


def install(folder, source):
    """Into a new environment that borrows this one's dependencies, but not its checkout."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [folder / "bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-index", "--ignore-installed", source], check=True)
    return folder / "bin/s3rm"


def test_the_wheel_bundles_every_folder(repository, wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = [Path(name).parts for name in archive.namelist()]
    bundled = {parts[2] for parts in names if parts[:2] == ("s3rm", "_bundle")}
    folders = {path.name for path in repository.glob("[!.]*") if path.is_dir()}
    assert bundled >= folders - NOT_BUNDLED | {"LocalSettings.s3.php"}


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(kind, repository, wheel, new_stack, tmp_path):
    source = wheel if kind == "wheel" else f"git+{repository.as_uri()}"
    program = install(tmp_path / "venv", source)
    where = [program.with_name("python"), "-c", "from s3rm import bundle; print(bundle.ROOT)"]
    assert subprocess.check_output(where, text=True).startswith(str(tmp_path))

    stack = new_stack("--demo", program=[program, "up"])

    with connect_blocking(stack.mcp_url, stack.token) as agent:
        written = agent.create()
        agent.link(written["lesson_id"], "refines", "pinned_staging_buffers")
        assert written["lesson_id"] in agent.search("pinned buffers")
