"""Data saved by the first release, which every later one must open. Never regenerate it."""

import json
import lzma
import shutil
from pathlib import Path

import click
import pytest

from s3rm.admin.backup.snapshot import Snapshot
from s3rm.admin.instance.installation import Installation
from support.mcp import connect_blocking
from support.stack import clean_environment
from support.wiki import Wiki

FIXTURE = Path(__file__).with_name("format-1")


def test_the_first_format_opens_verifies_and_replays(new_stack, tmp_path):
    expected = json.loads((FIXTURE / "expected.json").read_text())
    shutil.copy(FIXTURE / "manifest.json", tmp_path)
    database = lzma.decompress((FIXTURE / "wiki.sqlite.xz").read_bytes())
    (tmp_path / "wiki.sqlite").write_bytes(database)
    wiki = new_stack(started=False)
    target = Installation.at(wiki.data_dir, clean_environment())

    Snapshot.open(tmp_path).load_into(target, tmp_path / "uploads", replace=False)
    wiki.start()
    wiki.run("rebuild")

    assert f"{len(expected['writes'])} seals: no problems" in wiki.run("verify")
    for lesson_id, then in expected["lessons"].items():
        now = Wiki(wiki.wiki_url).record(lesson_id)
        assert now["content_digest"] == then["content_digest"]
        assert {field: now["lesson"][field] for field in then["lesson"]} == then["lesson"]
    with connect_blocking(wiki.mcp_url, wiki.token) as agent:
        for write in expected["writes"]:
            replay = agent.call(write["tool"], **write["arguments"])
            assert replay["status"] == "replayed"
            assert replay["applied_revision_id"] == write["applied_revision_id"]


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format": 1000}')
    with pytest.raises(click.ClickException, match="Update s3rm"):
        Snapshot.open(tmp_path)
