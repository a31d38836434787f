"""Links, the flags they raise, and analogies."""

import pytest

from support.mcp import ids, word

pytestmark = pytest.mark.anyio


async def created(agent, count, **changes):
    return [(await agent.create(**changes))["lesson_id"] for _ in range(count)]


async def related(agent, lesson_id, **options):
    pages = await agent.pages("find_related_lessons", lesson_id=lesson_id, limit=2, **options)
    items = [item for page in pages for item in page["items"]]
    return [(item["id"], item["relation"], item["direction"], item["note"]) for item in items]


async def test_links_are_found_by_direction_kind_and_filter(agent):
    centre, base = await created(agent, 2)
    [finer] = await created(agent, 1, confidence="medium")
    await agent.link(centre, "depends_on", base, note="a | b")
    await agent.link(centre, "supports", base)
    await agent.link(finer, "refines", centre)
    outgoing = [(base, "depends_on", "outgoing", "a | b"), (base, "supports", "outgoing", "")]
    incoming = [(finer, "refines", "incoming", "")]
    assert await related(agent, centre) == outgoing + incoming
    assert await related(agent, centre, direction="outgoing") == outgoing
    assert await related(agent, centre, direction="incoming") == incoming
    assert await related(agent, centre, relations=["supports"]) == outgoing[1:]
    assert await related(agent, centre, filters={"confidences": ["medium"]}) == incoming
    assert (await agent.error("find_related_lessons", lesson_id=word()))["code"] == "not_found"


async def test_an_analogy_is_one_link_seen_from_both_ends(agent):
    one, other = await created(agent, 2)
    await agent.link(one, "analogous_to", other, note="same queue")
    for direction in ("outgoing", "incoming"):
        seen = await related(agent, other, direction=direction)
        assert seen == [(one, "analogous_to", direction, "same queue")]
    operation_id = word()
    for source, target in ((one, other), (other, one)):
        again = await agent.link(source, "analogous_to", target, operation_id=operation_id)
        assert (again["status"], again["note"]) == ("unchanged", "same queue")
        assert "applied_revision_id" not in again
    assert (await agent.link(one, "refines", other, operation_id=operation_id))[
        "status"
    ] == "applied"


async def test_both_ends_must_exist_and_differ(agent):
    [one] = await created(agent, 1)
    for source, target, code in [
        (one, one, "invalid_request"),
        (one, word(), "not_found"),
        (word(), one, "not_found"),
    ]:
        link = {"from_lesson": source, "relation": "refines", "to_lesson": target}
        assert (await agent.error("link_lessons", **link, operation_id=word()))["code"] == code


async def test_flags_follow_links_and_leave_the_target_unedited(agent, admin):
    old, new = await created(agent, 2)
    before = await agent.get(old)
    assert "flags" not in before
    await agent.link(new, "supersedes", old)
    await agent.link(new, "contradicts", old)
    assert await agent.get(old) == {**before, "flags": ["superseded", "contradicted"]}
    [item] = (await agent.call("search_lessons", query=old))["items"]
    assert item["flags"] == ["superseded", "contradicted"]
    admin.delete(new)
    assert await agent.get(old) == before


async def test_a_deleted_target_is_shown_as_missing_and_blocks_nothing(agent, admin):
    source, target = await created(agent, 2)
    await agent.link(source, "depends_on", target)
    admin.delete(target)
    page = await agent.call("find_related_lessons", lesson_id=source)
    assert page["items"] == []
    assert page["missing_targets"] == [{"relation": "depends_on", "to_lesson": target}]
    assert (await agent.get(source, "relations"))["lesson"]["relations"][0]["missing"]
    assert (await agent.attach(source))["status"] == "applied"


async def test_stored_analogies_come_first_and_candidates_are_never_saved(agent, load):
    terms, author = [word() for _ in range(12)], word()
    text = {"observation": " ".join(terms), "interpretation": " ".join(terms), "author": author}
    lesson_id, alike, linked = load(text, text, {"author": author, "confidence": "medium"})
    await agent.link(linked, "analogous_to", lesson_id)
    request = {"lesson_id": lesson_id, "filters": {"authors": [author]}}
    pages = await agent.pages("find_analogies", **request, limit=1)
    stored, candidate = (page["items"][0] for page in pages)
    assert (stored["id"], stored["score"], stored["basis"]) == (linked, 1, "explicit_relation")
    assert (candidate["id"], candidate["basis"]) == (alike, "lexical_overlap")
    assert 0 < len(candidate["shared_terms"]) <= 8
    assert [each[0] for each in await related(agent, lesson_id)] == [linked]

    low = {"lesson_id": lesson_id, "filters": {"authors": [author], "confidences": ["low"]}}
    assert ids(await agent.call("find_analogies", **low)) == [alike]
    hybrid = await agent.call("find_analogies", **request, retrieval_mode="hybrid_v1")
    assert (ids(hybrid), hybrid["semantic_status"]) == ([linked, alike], "disabled")


async def test_min_score_cuts_candidates(agent, load):
    shared = " ".join(word() for _ in range(6))
    lesson_id, alike = load(*({"interpretation": f"{shared} {word()} {word()}"} for _ in range(2)))
    best = (await agent.call("find_analogies", lesson_id=lesson_id))["items"][0]
    assert best["id"] == alike
    page = await agent.call("find_analogies", lesson_id=lesson_id, min_score=best["score"] + 0.001)
    assert page["items"] == []
    page = await agent.call("find_analogies", lesson_id=lesson_id, min_score=best["score"])
    assert ids(page) == [alike]
