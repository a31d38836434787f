"""A later release's schema, on today's code and on Lessons that today's schema stored."""

import json
import subprocess
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from support.browser import Researcher
from support.mcp import connect_blocking, evidence
from support.product_copy import copy_product
from support.stack import Stack
from support.wiki import Wiki, WikiError

LONG_TITLE = "A title that is over thirty long"
MACHINES = ["rack 3, slot 2", "a|b {{c}} <b>"]


def next_release(schema):
    line = {"type": "string", "maxLength": 40, "x-one-line": True}
    fields = schema["properties"]
    fields["machines"] = {"type": "array", "maxItems": 3, "items": line}
    fields["cost"] = {"type": "string", "maxLength": 100}
    for entry in ("evidence", "verification"):
        schema["$defs"][entry]["properties"]["shelf"] = line
    fields["title"]["maxLength"] = 30
    schema["x-token-shapes"]["Later"] = "later_[a-z]{8}"


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The wiki, a Lesson from before the change, and its record and the ledger as they were."""
    folder = tmp_path_factory.mktemp("schema")
    copy, running_it = copy_product(folder)
    with ExitStack() as cleanup:
        wiki = Stack(folder, **running_it)
        cleanup.callback(wiki.stop)
        wiki.start()
        with connect_blocking(wiki.mcp_url, wiki.token) as agent:
            written = agent.create(title=LONG_TITLE, context="later_abcdefgh")
            agent.verify(written)
        before = Wiki(wiki.wiki_url).record(written["lesson_id"]), ledger(wiki, copy)
        wiki.stop()

        file = copy / "schema/lesson.schema.json"
        schema = json.loads(file.read_text())
        next_release(schema)
        file.write_text(json.dumps(schema))
        tables = copy / "extension/sql/tables.sql"
        column = "sl_later INT NOT NULL DEFAULT 7,\n\tsl_sound"
        tables.write_text(tables.read_text().replace("sl_sound", column, 1))
        yield wiki.start(), copy, *before


def ledger(wiki, copy):
    installation = wiki.installation
    command = installation.maintenance_command(f"{copy}/extension/maintenance/exportLessons.php")
    env = installation.wiki_environment() | {"MW_CONFIG_FILE": f"{copy}/LocalSettings.s3.php"}
    return subprocess.check_output([*command, "--ledger"], env=env, text=True)


def test_stored_lessons_keep_their_digests_and_outlive_tighter_rules(upgraded):
    wiki, copy, before, events = upgraded
    lesson_id, person = before["id"], Wiki.admin(wiki)

    assert wiki.sql("SELECT sl_later, sl_sound FROM s3rm_lesson LIMIT 1") == [(7, 1)]
    assert ledger(wiki, copy).startswith(events)
    with connect_blocking(wiki.mcp_url, wiki.token) as agent:
        read = agent.call("get_lesson", lesson_id=lesson_id)
        assert read["content_digest"] == before["content_digest"]
        assert read["lesson"]["citations"][0]["verdict"] == "supports"
        assert lesson_id in agent.search("thirty")
        assert agent.attach(lesson_id)["status"] == "applied"
    person.replace(lesson_id, "half as long", "a third as long")
    for old, new, cause in (("thirty", "thirty-one", "shorten"), ("abcdefgh", "z" * 8, "token")):
        with pytest.raises(WikiError, match=cause):
            person.replace(lesson_id, old, new)
    person.replace(lesson_id, LONG_TITLE, "Repaired")


def test_new_fields_are_stored_shown_and_read(upgraded, chromium):
    wiki = upgraded[0]
    with connect_blocking(wiki.mcp_url, wiki.token) as agent:
        new = {"machines": MACHINES, "cost": "Two days", "initial_evidence": evidence(shelf="B-12")}
        written = agent.create(title="Short", **new)
        lesson_id = written["lesson_id"]
        agent.revise(written | agent.verify(written, shelf="C-7"), cost="Three days")

        def read(*fields):
            return agent.call("get_lesson", lesson_id=lesson_id, fields=fields)["lesson"]

        lesson = read("machines", "cost", "citations", "verifications")
        assert (lesson["machines"], lesson["cost"]) == (MACHINES, "Three days")
        assert lesson["citations"][0]["shelf"] == "B-12"
        assert lesson["verifications"][0]["shelf"] == "C-7"
        assert "shelf" not in json.dumps(read("citations", "verifications"))

        page = chromium.new_page()
        researcher = Researcher(page, wiki.wiki_url, page_forms=False)
        researcher.visit("Special:UserLogin")
        researcher.log_in(wiki.admin_user, wiki.admin_password)
        researcher.read(lesson_id)
        for text in (*MACHINES, "Three days", "B-12", "C-7"):
            expect(page.locator(".s3rm-lesson")).to_contain_text(text)
        researcher.start_editing(lesson_id)
        expect(researcher.control("machines")).to_have_value("\n".join(MACHINES))
        researcher.fill(machines=f"{MACHINES[1]}\n\n laptop ")
        researcher.save()
        lesson = read("machines", "cost", "citations")
        assert (lesson["machines"], lesson["cost"]) == ([MACHINES[1], "laptop"], "Three days")
        assert lesson["citations"][0]["shelf"] == "B-12"
