"""`scripts/up` on other systems, played by stand-ins for their programs."""

import shutil
import subprocess

import pytest

from s3rm import bundle

OLD_PYTHON = '[ "$1" = -V ] && echo Python 3.10.12'


@pytest.fixture
def up(tmp_path):
    """Runs the script in a new checkout with no PHP. Returns its errors and what apt was asked."""
    shutil.copytree(bundle.ROOT / "scripts", tmp_path / "scripts")
    programs, asked = tmp_path / "bin", tmp_path / "asked"
    programs.mkdir()
    asked.touch()
    for name in ("cut", "dirname", "env", "grep"):
        (programs / name).symlink_to(shutil.which(name))

    def run(stand_ins):
        common = {"id": "echo 0", "apt-get": f'echo "$@" >>{asked}; exit 1'}
        for name, body in (common | stand_ins).items():
            (programs / name).write_text(f"#!/bin/sh\n{body}\n")
            (programs / name).chmod(0o755)
        result = subprocess.run(
            [tmp_path / "scripts/up"], env={"PATH": programs}, capture_output=True, text=True
        )
        assert result.returncode == 1
        return result.stderr, asked.read_text()

    return run


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        ({"python3": OLD_PYTHON}, "Python 3.11 or later is needed, and python3 is Python 3.10.12"),
        ({"python3": "true", "sw_vers": "echo 14.7.1"}, "macOS 15 or later is needed: faiss-cpu"),
    ],
)
def test_an_unfit_system_is_named_before_anything_is_installed(up, system, cause):
    errors, asked = up(system)
    assert cause in errors
    assert not asked


@pytest.mark.parametrize(
    "system",
    [{"python3": OLD_PYTHON, "python3.12": "true"}, {"python3": "true", "sw_vers": "echo 26.0"}],
)
def test_a_fit_system_goes_on_to_php(up, system):
    _, asked = up(system)
    assert "php-cli" in asked
