import json
import os

import pytest

from s3rm.admin.backup.tasks import last_backup_file
from s3rm.admin.instance import credentials
from support.mcp import connect_blocking, draft
from support.wiki import Wiki, WikiError


@pytest.fixture(autouse=True)
def without_optional_extensions(monkeypatch):
    """The developer's own may be below the minimum."""
    monkeypatch.delenv("S3RM_EXTENSIONS_DIR", raising=False)


def problems(wiki, **settings):
    result = wiki.s3rm("doctor", **settings)
    lines = [line for line in result.stdout.splitlines() if line.startswith("PROBLEM")]
    assert result.returncode == (1 if lines else 0), result.stderr
    assert result.stdout.count("Fix: ") >= len(lines)
    return "\n".join(lines)


def test_the_doctor_finds_each_fault_and_the_bootstrap_mends_its_share(new_stack, tmp_path):
    wiki = new_stack()
    admin, person = Wiki.admin(wiki), Wiki.new_person(wiki)
    assert problems(wiki) == ""

    for name, group in ((wiki.agent_user, "bot"), (person.name, "sysop")):
        admin.post(action="userrights", user=name, add=group, token=admin.token("userrights"))
    admin.act("edit", title="Template:Lesson", text="Changed")
    wiki.sql("UPDATE bot_passwords SET bp_grants = %s", '["basic","createeditmovepage","delete"]')
    (wiki.data_dir / "connection.json").chmod(0o644)
    stale = tmp_path / "jobs.json"
    for file in (last_backup_file(wiki.installation), stale):
        file.touch()
        os.utime(file, (0, 0))

    found = problems(wiki, S3RM_JOB_STATUS_FILE=stale, S3RM_MCP_PROXY_SECRET=wiki.token)
    for expected in (
        "group agent and no other",
        f"{person.name} is an administrator",
        "Template:Lesson differs",
        "connection.json",
        "S3RM_MCP_PROXY_SECRET and S3RM_MCP_TOKEN have the same value",
        "job runner has stalled",
        "last backup is",
    ):
        assert expected in found
    assert wiki.token not in found

    assert "Set the BotPassword" in wiki.run("bootstrap")
    assert len(wiki.run("bootstrap").splitlines()) == 1
    (wiki.data_dir / "connection.json").chmod(0o600)
    last_backup_file(wiki.installation).touch()
    assert problems(wiki, S3RM_WIKI_OTHER_ADMINS=person.name) == ""


def test_the_doctor_names_an_extension_below_the_minimum(new_stack, tmp_path):
    wiki = new_stack()
    manifest = tmp_path / "extension.json"
    local = wiki.data_dir / "LocalSettings.local.php"
    local.write_text(f"<?php wfLoadExtension( 'SemanticMediaWiki', '{manifest}' );")
    complaint = "SemanticMediaWiki {} is older than the minimum, 7.4.1."
    for day, (version, too_old) in enumerate(
        [("7.2.1", True), ("7.4.1", False), ("7.10.0", False)]
    ):
        claims = {"name": "SemanticMediaWiki", "version": version, "manifest_version": 2}
        manifest.write_text(json.dumps(claims))
        # MediaWiki caches a manifest by its time.
        os.utime(manifest, (day + 1, day + 1))
        assert (complaint.format(version) in problems(wiki)) == too_old


def test_after_a_rotation_old_seals_verify_and_old_passwords_fail(new_stack):
    wiki, request = new_stack(), draft()
    with connect_blocking(wiki.mcp_url, wiki.token) as agent:
        written = agent.call("create_lesson_draft", draft=request)
    old_key, old_password = wiki.hmac_key, wiki.bot_password

    for secret in ("hmac-key", "hmac-key", "bot-password", "admin-password"):
        wiki.run("rotate", secret)
    wiki.stop()
    wiki.start()

    assert wiki.hmac_key != old_key
    Wiki.admin(wiki)
    with pytest.raises((AssertionError, WikiError), match="Failed"):
        Wiki(wiki.wiki_url).log_in(f"{wiki.agent_user}@s3rm", old_password)
    wiki.run("rebuild")
    with connect_blocking(wiki.mcp_url, wiki.token) as agent:
        assert agent.call("create_lesson_draft", draft=request)["status"] == "replayed"
        assert agent.attach(written["lesson_id"])["status"] == "applied"
    assert "2 seals" in wiki.run("verify")

    wiki.installation.store({credentials.RETIRED_HMAC_KEYS: ""})
    assert credentials.RETIRED_HMAC_KEYS in wiki.s3rm("verify").stdout
