import pytest

from support.mcp import evidence, word

pytestmark = pytest.mark.anyio

OTHER_DIGEST = "0" * 64


async def test_each_difference_is_a_mismatch(agent):
    created = await agent.create(initial_evidence=evidence(url="https://example.org/a"))
    lesson_id, target, absent = created["lesson_id"], (await agent.create())["lesson_id"], word()
    await agent.link(lesson_id, "analogous_to", target)
    read = await agent.get(lesson_id)
    wrong_evidence = {
        "evidence_id": created["evidence_id"],
        "evidence_digest": OTHER_DIGEST,
        "url": "https://example.org/b",
        "verification_basis": "not_recorded",
    }
    expectations = [
        {"lesson_id": target, "relations": [{"relation": "analogous_to", "to_lesson": lesson_id}]},
        {"lesson_id": absent},
        {
            "lesson_id": lesson_id,
            "revision_id": created["applied_revision_id"],
            "content_digest": OTHER_DIGEST,
            "evidence": [{"evidence_id": "none"}, wrong_evidence],
            "relations": [{"relation": "refines", "to_lesson": target}],
        },
    ]
    items = (await agent.call("audit_lessons", expectations=expectations))["items"]
    assert [(item["index"], item["ok"]) for item in items] == [(0, True), (1, False), (2, False)]
    assert (items[1]["revision_id"], items[1]["mismatches"][0]["check"]) == (None, "lesson")
    assert [tuple(each.values()) for each in items[2]["mismatches"]] == [
        ("revision_id", None, created["applied_revision_id"], read["revision_id"]),
        ("content_digest", None, OTHER_DIGEST, read["content_digest"]),
        ("evidence", 0, "none", None),
        ("evidence_digest", 1, OTHER_DIGEST, created["evidence_digest"]),
        ("url", 1, "https://example.org/b", "https://example.org/a"),
        ("verification_basis", 1, "not_recorded", "full_text"),
        ("relation", 0, f"refines {target}", None),
    ]


async def test_fifty_expectations_page_within_the_revisions_read(agent):
    lesson_id = (await agent.create())["lesson_id"]
    expectations = [{"lesson_id": each} for each in (lesson_id, *(word() for _ in range(49)))]
    pages = await agent.pages("audit_lessons", expectations=expectations)
    assert [item["index"] for page in pages for item in page["items"]] == list(range(50))
    assert [page["returned"] for page in pages] == [20, 20, 10]
    await agent.attach(lesson_id)
    cursor = pages[0]["next_cursor"]
    error = await agent.error("audit_lessons", expectations=expectations, cursor=cursor)
    assert error["code"] == "stale_cursor"


@pytest.mark.parametrize(
    ("expectations", "field"),
    [
        ([{"lesson_id": f"id{index}"} for index in range(51)], "expectations:"),
        ([{"lesson_id": "a_b"}, {"lesson_id": "Lesson:A B"}], "expectations[1].lesson_id:"),
        (
            [{"lesson_id": "abc", "evidence": [{"evidence_id": "e"}] * 9}],
            "expectations[0].evidence:",
        ),
    ],
)
async def test_limits(agent, expectations, field):
    error = await agent.error("audit_lessons", expectations=expectations)
    assert (error["code"], error["message"][: len(field)]) == ("invalid_request", field)
