"""Real Composer, with folders standing in for its registry."""

import json
import os
import shutil
from pathlib import Path

import pytest

from s3rm.admin.installation import Installation
from s3rm.admin.optional_extensions import provide
from s3rm.bundle import ROOT
from s3rm.environment import SettingError

PINS = json.loads((ROOT / "composer.json").read_text())["require"]


@pytest.fixture
def installation(tmp_path):
    return Installation.at(tmp_path / "data", {"S3RM_CACHE_DIR": str(tmp_path / "cache")})


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """Publishes the given versions, and nothing else."""
    if not shutil.which("composer"):
        pytest.skip("composer is not installed")
    monkeypatch.setenv("COMPOSER_HOME", str(tmp_path))
    monkeypatch.setenv("COMPOSER_DISABLE_NETWORK", "1")

    def publish(versions):
        sources = [{"packagist.org": False}]
        for name, version in versions.items():
            folder = tmp_path / name
            folder.mkdir(parents=True, exist_ok=True)
            needs = {"composer/installers": "^2.2", "psr/log": "^1 || ^3"}
            package = {"name": name, "version": version, "require": needs}
            (folder / "composer.json").write_text(json.dumps(package))
            (folder / "extension.json").write_text(json.dumps({"version": version}))
            sources.append({"type": "path", "url": str(folder), "options": {"symlink": False}})
        (tmp_path / "config.json").write_text(json.dumps({"repositories": sources}))

    return publish


def test_composer_installs_the_pinned_versions_once(installation, registry, capsys):
    registry(PINS)
    folder = Path(provide(installation)["S3RM_EXTENSIONS_DIR"])
    assert "6.0.10" in (folder / "PageForms/extension.json").read_text()
    assert "7.2.1" in (folder / "SemanticMediaWiki/extension.json").read_text()
    assert (folder / "vendor/autoload.php").is_file()
    registry({})
    assert provide(installation) == {"S3RM_EXTENSIONS_DIR": str(folder)}
    assert capsys.readouterr().err == ""


def test_a_failure_takes_one_line_and_is_retried_a_day_later(installation, registry, capsys):
    registry(dict.fromkeys(PINS, "1.0.0"))
    assert provide(installation) == {}
    [line] = capsys.readouterr().err.splitlines()
    assert "built-in form is in use" in line
    assert "mediawiki/page-forms" in line

    registry(PINS)
    assert provide(installation) == {}
    [failure] = Path(installation.settings.text("S3RM_CACHE_DIR")).glob("*.failed")
    os.utime(failure, (0, 0))
    assert provide(installation)


def test_a_named_folder_is_used_as_it_is(tmp_path, capsys):
    named = {"S3RM_EXTENSIONS_DIR": str(tmp_path)}
    assert provide(Installation.at(tmp_path, named)) == named
    assert "built-in form is in use" in capsys.readouterr().err
    with pytest.raises(SettingError, match="S3RM_EXTENSIONS_DIR"):
        provide(Installation.at(tmp_path, {"S3RM_EXTENSIONS_DIR": str(tmp_path / "absent")}))
