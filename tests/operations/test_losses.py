"""What `verify` and `drill` say when history is out of order, or not all there."""

from datetime import UTC, datetime, timedelta

from support.stack import wait_for
from support.wiki import EVIDENCE, Agent, Wiki


def set_time(wiki, revision, minutes_from_now):
    time = f"{datetime.now(UTC) + timedelta(minutes=minutes_from_now):%Y%m%d%H%M%S}"
    wiki.sql("UPDATE revision SET rev_timestamp = %s WHERE rev_id = %s", time, revision)


def drop_latest(wiki, revision):
    [[parent]] = wiki.sql("SELECT rev_parent_id FROM revision WHERE rev_id = %s", revision)
    wiki.sql("DELETE FROM s3rm_operation WHERE so_revision = %s", revision)
    wiki.sql("UPDATE page SET page_latest = %s WHERE page_latest = %s", parent, revision)
    wiki.sql("DELETE FROM revision WHERE rev_id = %s", revision)


def test_history_goes_by_parentage_and_may_be_partly_undeleted(new_installation):
    wiki = new_installation()
    agent, admin = Agent.of(wiki), Wiki.admin(wiki)
    lesson_id = agent.create()
    request = agent.signed(lesson_id, "attach", **EVIDENCE)
    attached = agent.send(request)["applied_revision_id"]
    set_time(wiki, attached, -2)

    wiki.run("verify")
    wiki.run("rebuild")
    assert agent.send(request)["status"] == "replayed"

    set_time(wiki, attached, 2)
    last = agent.write(lesson_id, "attach", **EVIDENCE)["applied_revision_id"]
    assert admin.history(lesson_id)[0]["revid"] == last

    partly = agent.create()
    kept = [agent.record(partly)["revision_id"]]
    left = agent.write(partly, "attach", **EVIDENCE)["applied_revision_id"]
    kept.append(agent.write(partly, "attach", **EVIDENCE)["applied_revision_id"])
    for revision, minutes in ((kept[0], -9), (left, -8), (kept[1], -7)):
        set_time(wiki, revision, minutes)
    query = "SELECT rev_timestamp FROM revision WHERE rev_id IN (%s, %s)"
    times = [str(int(time)) for (time,) in wiki.sql(query, *kept)]
    admin.delete(partly)
    admin.act("undelete", title=f"Lesson:{partly}", timestamps="|".join(times))

    assert f"part of it was undeleted. Still deleted: revisions {left}." in wiki.run("verify")


def test_a_lost_revision_is_reported_until_it_is_accepted(new_installation, folder_repository):
    wiki = new_installation()
    agent = Agent.of(wiki)
    traceless, traced = agent.create(), agent.create()
    backed_up = agent.write(traceless, "attach", **EVIDENCE)["applied_revision_id"]
    wiki.run("backup", **folder_repository)
    newer = agent.write(traced, "attach", **EVIDENCE)["applied_revision_id"]

    wiki.sql("DELETE FROM s3rm_lesson WHERE sl_id = %s", traceless)
    drop_latest(wiki, backed_up)
    drop_latest(wiki, newer)
    shown = "SELECT 1 FROM s3rm_lesson WHERE sl_revision = %s"
    wait_for(lambda: not wiki.sql(shown, newer), "the job runner to rewrite the rows")
    wiki.run("rebuild")

    expected = [f"Lesson:{traceless} revision {backed_up}:", f"Lesson:{traced} revision {newer}:"]
    for command, status in (("verify", 1), ("drill", 1), ("backup", 0), ("verify", 1)):
        result = wiki.s3rm(command, **folder_repository)
        assert result.returncode == status
        assert command == "backup" or all(f"{e} It has vanished" in result.stdout for e in expected)
    assert "A loss was accepted" in wiki.run("verify", "--accept-losses")
    assert "no problems" in wiki.run("verify")


def test_the_drill_misses_no_kept_file(new_stack, folder_repository, tmp_path):
    wiki = new_stack()
    for name in ("gone.log", "altered.log"):
        (tmp_path / name).write_text(f"The run of {name}\n")
        wiki.run("source", "add", tmp_path / name)
    (wiki.data_dir / "uploads/public/gone.log").unlink()
    (wiki.data_dir / "uploads/public/altered.log").write_text("Something else\n")
    wiki.run("backup", **folder_repository)

    result = wiki.s3rm("drill", **folder_repository)

    assert result.returncode == 1
    assert "File:gone.log: The kept file is missing" in result.stdout
    assert "File:altered.log: The kept file does not match" in result.stdout


def test_the_change_log_is_trimmed_and_a_late_reader_starts_over(stack):
    agent = Agent.of(stack)
    old = agent.create()
    position, _, _ = agent.changes()
    stack.sql("UPDATE s3rm_counter SET sn_value = sn_value + 10000 WHERE sn_id = 1")

    new = agent.create()

    assert len(stack.sql("SELECT * FROM s3rm_change WHERE sc_lesson = %s", old)) == 0
    for since in (position, "0.0"):
        _, records, reset = agent.changes(since)
        assert reset
        assert {old, new} <= set(records)
