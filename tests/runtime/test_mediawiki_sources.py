import functools
import hashlib
import http.server
import shutil
import subprocess
import tarfile
import tempfile
import threading
from types import SimpleNamespace

import click
import pytest

from s3rm.admin.system import mediawiki
from s3rm.environment import Environment, SettingError
from support.caddy import program_or_skip


def make_tree(folder, version):
    (folder / "includes").mkdir(parents=True)
    (folder / "includes/Defines.php").write_text(f"<?php define( 'MW_VERSION', '{version}' );")
    return folder


@pytest.fixture
def site(tmp_path):
    """A stand-in for the release server, with one archive."""
    root = tmp_path / "site"
    root.mkdir()
    archive = root / "mediawiki.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(make_tree(tmp_path / "tree", "1.43.9"), "mediawiki-1.43.9")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "S3RM_CACHE_DIR": str(tmp_path / "cache"),
            "S3RM_MEDIAWIKI_URL": f"{url}/{archive.name}",
            "S3RM_MEDIAWIKI_KEYS_URL": f"{url}/keys.txt",
        }
        yield SimpleNamespace(
            archive=archive,
            url=url,
            locate=lambda **more: mediawiki.locate(Environment(settings | more)),
            unpacked=lambda: list((tmp_path / "cache").glob("mediawiki-*")),
        )
        server.shutdown()


@pytest.fixture
def signer(site):
    """Signs the archive, publishes the key, and returns its fingerprint."""
    program = program_or_skip("gpg")
    with tempfile.TemporaryDirectory() as home:

        def gpg(*args):
            command = [program, "--batch", "--homedir", home, *args]
            return subprocess.check_output(command, text=True)

        try:
            gpg("--passphrase", "", "--quick-generate-key", "Test key", "ed25519", "sign")
            gpg("--detach-sign", site.archive)
            site.archive.with_name("keys.txt").write_text(gpg("--armor", "--export"))
            return gpg("--with-colons", "--list-keys").split("fpr:")[1].split(":")[8]
        finally:
            subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"])


def test_a_named_folder_must_hold_the_right_series(tmp_path):
    right, old = make_tree(tmp_path / "right", "1.43.2"), make_tree(tmp_path / "old", "1.39.1")
    assert mediawiki.locate(Environment({"S3RM_MEDIAWIKI_DIR": str(right)})) == right
    with pytest.raises(SettingError, match=r"found 1\.39\.1"):
        mediawiki.locate(Environment({"S3RM_MEDIAWIKI_DIR": str(old)}))


def test_an_archive_needs_its_checksum_and_is_fetched_once(site):
    with pytest.raises(click.ClickException, match="does not match"):
        site.locate(S3RM_MEDIAWIKI_SHA256="0" * 64)
    assert not site.unpacked()

    checksum = hashlib.sha256(site.archive.read_bytes()).hexdigest()
    folder = site.locate(S3RM_MEDIAWIKI_SHA256=checksum)
    assert mediawiki.version_in(folder) == "1.43.9"
    site.archive.unlink()
    assert site.locate() == folder


def test_a_signature_counts_only_from_a_trusted_key(site, signer):
    with pytest.raises(click.ClickException, match="no valid signature"):
        site.locate()
    assert mediawiki.version_in(site.locate(S3RM_MEDIAWIKI_SIGNERS=signer)) == "1.43.9"


def test_an_altered_archive_is_refused(site, signer):
    site.archive.write_bytes(site.archive.read_bytes() + b"\0")
    with pytest.raises(click.ClickException, match="no valid signature"):
        site.locate(S3RM_MEDIAWIKI_SIGNERS=signer)
    assert not site.unpacked()


def test_a_failed_download_names_the_way_out(site):
    site.archive.unlink()
    with pytest.raises(click.ClickException, match="S3RM_MEDIAWIKI_DIR"):
        site.locate()


def test_a_later_series_is_refused_by_its_version(site, tmp_path):
    later = make_tree(tmp_path / "later", "1.46.0")
    with pytest.raises(SettingError, match=r"MediaWiki 1\.43; found 1\.46\.0"):
        site.locate(S3RM_MEDIAWIKI_DIR=str(later))
    with tarfile.open(site.archive, "w:gz") as tar:
        tar.add(later, "mediawiki")
    with pytest.raises(click.ClickException, match=r"MediaWiki 1\.43; found 1\.46\.0"):
        site.locate(S3RM_MEDIAWIKI_SHA256=hashlib.sha256(site.archive.read_bytes()).hexdigest())
    assert not site.unpacked()


def test_fetching_again_takes_the_newest_release(site, signer, capsys):
    settings = {"S3RM_MEDIAWIKI_URL": f"{site.url}/", "S3RM_MEDIAWIKI_SIGNERS": signer}
    for patch in (99, 100):
        for suffix in ("", ".sig"):
            published = site.archive.with_name(f"mediawiki-1.43.{patch}.tar.gz{suffix}")
            shutil.copy(f"{site.archive}{suffix}", published)

        shutil.rmtree(site.locate(**settings))

        assert f"{site.url}/mediawiki-1.43.{patch}.tar.gz" in capsys.readouterr().err


def test_a_list_of_old_releases_is_not_followed(site, signer):
    shutil.copy(site.archive, site.archive.with_name("mediawiki-1.43.1.tar.gz"))
    with pytest.raises(click.ClickException, match=r"Could not fetch \S+1\.43\.\d\d+\.tar"):
        site.locate(S3RM_MEDIAWIKI_URL=f"{site.url}/", S3RM_MEDIAWIKI_SIGNERS=signer)
