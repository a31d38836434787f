"""Packs tighten the rules for new saves, and leave older Lessons alone."""

import json

import pytest

from support.exchange import run_import, saved
from support.stack import Stack
from support.wiki import Agent, Wiki, WikiError, call, short_page

BENCHMARK = {"citation": "fio", "kind": "benchmark", "verification_basis": "full_text"}
COMPLETE = BENCHMARK | {"url": "https://example.org/fio", "note": "fio a.job, 5 runs"}


def page(*pieces, **fields):
    return "\n".join([short_page(**fields), *(call("Lesson evidence", **each) for each in pieces)])


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("packs")).start()
    admin = Wiki.admin(stack)
    admin.save("older", page(BENCHMARK | {"evidence_id": "old"}))
    admin.save("plain", page())
    assert stack.s3rm("pack", "add", "performance-experiments").returncode == 0
    yield stack
    stack.stop()


def test_every_way_of_saving_meets_the_pack(lab, tmp_path):
    person = Wiki.new_person(lab)
    with pytest.raises(WikiError, match=r"citations\[0\].url .*performance-experiments.* the URL"):
        person.save("newer", page(BENCHMARK, context="One SSD", observation="9 ms"))
    with pytest.raises(WikiError, match=r"observation .*measured figure"):
        person.save("newer", page(COMPLETE, context="One SSD", observation="Faster"))
    person.save("newer", page(COMPLETE, context="One SSD", observation="9 ms"))
    with pytest.raises(WikiError, match="context breaks"):
        person.replace("newer", "One SSD", "")
    with pytest.raises(WikiError, match=r"citations\[1\].url breaks"):
        Agent.of(lab).write("newer", "attach", **BENCHMARK)
    path = saved(tmp_path / "a.jsonl", json.dumps({"lesson": "x", "citations": [BENCHMARK]}))
    assert "performance-experiments" in run_import(lab, tmp_path, path)[1][0]["message"]


def test_an_older_lesson_can_be_read_extended_and_repaired(lab):
    person, agent = Wiki.new_person(lab), Agent.of(lab)
    assert person.record("older")["state"] == "valid"
    person.replace("older", "Remember this", "Remember that")
    for lesson_id in ("older", "plain"):
        agent.write(lesson_id, "attach", **COMPLETE)
    with pytest.raises(WikiError, match=r"citations\[2\].url breaks"):
        agent.write("older", "attach", **BENCHMARK)
    mistake = person.replace("older", "|kind=benchmark", "|kind=other")["newrevid"]
    person.undo("older", mistake)
    person.replace("older", "|evidence_id=old", "|url=https://example.org/old\n|evidence_id=old")
    assert person.lesson("older")["citations"][0]["url"] == "https://example.org/old"


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"properties": {"title": {"maxLength": 500}}}, "can only tighten"),
        ({"properties": {"confidence": {"enum": ["certain"]}}}, "low, medium, high"),
        ({"properties": {"hardware": {}}}, "pack.properties.hardware is not known"),
        ({"additionalProperties": True}, "pack.additionalProperties is not known"),
        ({"properties": {"title": {"pattern": "("}}}, "regular expression"),
        ({"required": "context"}, "pack.required"),
    ],
)
def test_a_pack_that_relaxes_or_misspells_is_refused(lab, tmp_path, rule, cause):
    text = json.dumps({"description": "Ours", **rule})
    result = lab.s3rm("pack", "add", str(saved(tmp_path / "ours.json", text)))
    assert (result.returncode, cause in result.stderr) == (1, True)
    with pytest.raises(WikiError, match=cause):
        Wiki.admin(lab).act("edit", title="MediaWiki:S3rm-pack-ours.json", text=text)


@pytest.mark.parametrize("text", ['{\n"required": ["context"],\n}', '{\n"description": Ours\n}'])
def test_a_fault_of_syntax_is_named_with_its_line(lab, tmp_path, text):
    result = lab.s3rm("pack", "add", str(saved(tmp_path / "ours.json", text)))
    assert (result.returncode, "is not valid JSON: line 2" in result.stderr) == (1, True)


def test_only_administrators_change_packs_and_removal_lifts_one(lab):
    text = json.dumps({"description": "Say when", "required": ["applicability"]})
    person, title = Wiki.new_person(lab), "MediaWiki:S3rm-pack-when.json"
    with pytest.raises(WikiError):
        person.act("edit", title=title, text=text)
    Wiki.admin(lab).act("edit", title=title, text=text)
    assert "when: Say when" in lab.s3rm("pack", "list").stdout
    with pytest.raises(WikiError, match="Say when"):
        person.save("anytime", page())
    assert lab.s3rm("pack", "remove", "when").returncode == 0
    assert person.save("anytime", page())["result"] == "Success"
    assert "no pack named when" in lab.s3rm("pack", "remove", "when").stderr
