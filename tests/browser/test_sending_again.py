"""A double click and the Back button neither repeat a write nor lose one."""

from concurrent.futures import ThreadPoolExecutor

import requests
from playwright.sync_api import expect

from support.browser import AWKWARD, AWKWARD_LINE
from support.mcp import evidence, receipt, word


def send_at_once(researcher, person):
    """Whether a double click sends twice depends on timing, so the request is repeated outright."""
    address, body = researcher.page.locator("form.s3rm-ready").evaluate(
        "form => [form.action, new URLSearchParams(new FormData(form)) + '&wpSave=']"
    )
    headers = {"Content-Type": "application/x-www-form-urlencoded"}

    def send(_):
        options = {"cookies": person.http.cookies, "allow_redirects": False, "timeout": 120}
        return requests.post(address, body, headers=headers, **options).headers.get("Location")

    with ThreadPoolExecutor() as pool:
        [location] = set(pool.map(send, range(3)))
    assert "Lesson:" in location


def go_back(researcher):
    researcher.page.go_back()
    researcher.page.wait_for_selector("form.s3rm-ready")


def test_a_form_sent_several_times_writes_once(researcher, person):
    lesson_id, digest = word(), "ab" * 32
    researcher.start_new()
    researcher.fill(title=lesson_id, reusable_lesson="Once", confidence="low")
    send_at_once(researcher, person)
    researcher.save()
    assert person.record(f"{lesson_id}_2") is None

    researcher.start_small_form(lesson_id, "Add evidence")
    researcher.fill(**evidence())
    send_at_once(researcher, person)

    researcher.start_small_form(lesson_id, "Record a verification")
    researcher.fill(**receipt(source_sha256=f"{digest}  run-7.log"))
    send_at_once(researcher, person)
    lesson = person.lesson(lesson_id)
    assert [each["source_sha256"] for each in lesson["verifications"]] == [digest]
    assert (len(lesson["citations"]), len(person.history(lesson_id))) == (1, 3)


def test_back_keeps_the_text_and_then_the_lesson(researcher, person):
    lesson_id, other = word(), word()
    typed = {"title": lesson_id, "reusable_lesson": AWKWARD, "topics": "numa"}
    source = evidence(citation=AWKWARD_LINE, url="https://example.org/a")
    researcher.start_new()
    researcher.fill(**typed, confidence="low")
    researcher.add_row("evidence", **source)
    researcher.visit("Special:Lessons")
    go_back(researcher)
    for name, value in (typed | source).items():
        expect(researcher.control(name)).to_have_value(value)
    researcher.save()

    go_back(researcher)
    researcher.fill(title="Corrected")
    researcher.save()
    lesson = person.lesson(lesson_id)
    assert (lesson["title"], lesson["topics"], len(lesson["citations"])) == (
        "Corrected",
        ["numa"],
        1,
    )

    go_back(researcher)
    researcher.fill(title=other, reusable_lesson="Something else altogether")
    researcher.save()
    assert person.lesson(other)["title"] == other
    assert person.lesson(lesson_id) == lesson


def test_back_after_an_edit_conflicts_with_others_only(researcher, agent, person):
    written = agent.create()
    lesson_id = written["lesson_id"]
    researcher.start_editing(lesson_id)
    researcher.fill(observation="My figrue")
    researcher.save()
    go_back(researcher)
    researcher.fill(observation="My figure")
    researcher.save()

    person.replace(lesson_id, "My figure", "A later figure")
    go_back(researcher)
    researcher.fill(context="My conditions")
    assert "A later figure" in researcher.save_refused()
    expect(researcher.control("context")).to_have_value("My conditions")
    assert person.lesson(lesson_id)["observation"] == "A later figure"
