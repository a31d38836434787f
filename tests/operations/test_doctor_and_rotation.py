import os

import pytest

from s3rm.admin import credentials
from s3rm.admin.backup.tasks import last_backup_file
from support.mcp import connect_blocking, draft
from support.wiki import Wiki, WikiError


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
