import re

from support.wiki import EVIDENCE, Agent, Wiki

TEXT_OF_REVISION = """
    SELECT content_address FROM slots JOIN content ON content_id = slot_content_id
    WHERE slot_revision_id = %s
"""


def change_text(wiki, revision, old, new):
    [[address]] = wiki.sql(TEXT_OF_REVISION, revision)
    text_id = int(address[3:])
    wiki.sql(
        "UPDATE text SET old_text = REPLACE(old_text, %s, %s) WHERE old_id = %s", old, new, text_id
    )


def change_summary(wiki, revision, expression):
    comment = "SELECT rev_comment_id FROM revision WHERE rev_id = %s"
    wiki.sql(
        f"UPDATE comment SET comment_text = {expression} WHERE comment_id = ({comment})", revision
    )


def named(wiki):
    """What `verify` says, by Lesson and revision."""
    result = wiki.s3rm("verify")
    found = {}
    for lesson_id, revision, message in re.findall(
        r"Lesson:(\S+) revision (\d+): (.*)", result.stdout
    ):
        found[lesson_id, int(revision)] = found.get((lesson_id, int(revision)), "") + message
    assert result.returncode == (1 if found else 0), result.stderr
    return found


def test_each_kind_of_damage_is_named_and_derived_rows_are_rebuilt(new_installation):
    wiki = new_installation()
    agent, admin = Agent.of(wiki), Wiki.admin(wiki)

    def lesson():
        lesson_id = agent.create()
        return lesson_id, agent.record(lesson_id)["revision_id"]

    listed, indexed, text, summary, unsealed, gone = (lesson() for _ in range(6))
    agent.write(listed[0], "link", relation="refines", to_lesson=text[0], note="")
    listed = listed[0], agent.record(listed[0])["revision_id"]
    agent.write(text[0], "attach", **EVIDENCE)
    admin.delete(gone[0])
    edited = agent.create()
    by_person = edited, admin.replace(edited, "The question", "Another question")["newrevid"]
    assert named(wiki) == {}

    wiki.sql("DELETE FROM s3rm_relation")
    wiki.sql("UPDATE s3rm_operation SET so_digest = 'x' WHERE so_lesson = %s", indexed[0])
    found = named(wiki)
    assert set(found) == {listed, indexed}
    assert "s3rm rebuild" in found[listed]
    wiki.sql("DELETE FROM searchindex")
    wiki.run("rebuild")
    assert named(wiki) == {}
    assert wiki.sql("SELECT COUNT(*) FROM searchindex")[0][0] > 5

    change_text(wiki, text[1], "The observation", "The observatiom")
    change_summary(wiki, summary[1], "REPLACE(comment_text, ' op_', ' oq_')")
    change_summary(wiki, unsealed[1], "'Tidied'")
    change_text(wiki, by_person[1], "|record_origin=lab", "|record_origin=imported")
    change_text(wiki, gone[1], "The context", "The contest")
    found = named(wiki)
    for damaged in (text, summary, gone):
        assert "seal does not match" in found[damaged]
    assert "has no seal" in found[unsealed]
    assert "checksum" in found[by_person]
    assert "record_origin" in found[by_person]
    assert not {listed, indexed} & set(found)
