import re

import pytest
from playwright.sync_api import expect

from support.browser import AWKWARD_LINE
from support.exchange import json_lines
from support.mcp import word
from support.stack import free_ports
from support.wiki import short_page

BOX = ".s3rm-search [name=q]"


def search(visitor, text):
    visitor.page.wait_for_selector(".s3rm-search.s3rm-ready")
    visitor.page.fill(BOX, text)
    with visitor.page.expect_navigation():
        visitor.page.press(BOX, "Enter")


def log_around(error, lines):
    noise = "".join(f"\x1b[32m12:00:{n % 60:02} step {n} done\x1b[0m\n" for n in range(lines))
    return f"{noise}{error}\n{noise}".strip()


def test_the_search_box_gives_the_ranking_that_agents_get(visitor, agent):
    mark = word()
    korean = agent.create(observation=f"{mark} 링크의 대역폭이 절반으로 줄었다.")["lesson_id"]
    agent.create(title=f"{mark} {AWKWARD_LINE}")
    agent.create(context=f"{mark} {mark}")
    query = f"대역폭을 {mark}"
    ranking = agent.search(query, limit=10)
    visitor.visit("Main Page")
    with visitor.page.expect_navigation():
        # The skin swaps the box while it is being typed in, so the form is sent in one step.
        visitor.page.eval_on_selector(
            "#searchInput", "(box, text) => { box.value = text; box.form.submit(); }", query
        )
    assert visitor.results()[: len(ranking)] == ranking
    marked = visitor.page.locator(f"[data-lesson={korean}] mark")
    expect(marked).to_have_text([mark, "대역폭"])


def test_the_search_box_suggests_lessons_and_still_goes_to_pages(visitor, agent):
    title = f"{word()} <b>x</b>"
    agent.create(title=title)
    page = visitor.page
    visitor.visit("Main Page")
    page.wait_for_function("window.mw?.loader?.getState('skins.vector.js') === 'ready'")
    page.click("#searchInput")
    page.wait_for_selector(".cdx-typeahead-search .cdx-search-input [role=combobox]").fill(
        title[:9]
    )
    visitor.follow(page.get_by_role("option").filter(has_text=title))
    expect(page.locator("h1")).to_have_text(title)

    visitor.visit("Special:Search", search="Special:Version")
    expect(page.locator("h1")).to_have_text("Version")


def test_punctuation_is_plain_text(visitor):
    for query in ['"', "50%", "std::vector<int>", "(a|b", "\\/", "<script>leaked=1</script>"]:
        visitor.visit("Special:Lessons", q=query)
        expect(visitor.page.locator(".s3rm-search [name=q]")).to_have_value(query)
        expect(visitor.page.locator(".s3rm-total")).to_contain_text("Lesson")
        expect(visitor.page.locator(".s3rm-unranked")).to_have_count(0)


def test_new_lessons_are_listed_filtered_and_paged_at_once(visitor, person, agent):
    mark = word()
    ids = [f"{mark}_{number}" for number in range(21)]
    visitor.visit("Main Page")
    agent.link(agent.create()["lesson_id"], "contradicts", agent.create()["lesson_id"])
    for lesson_id in ids:
        confidence = "medium" if lesson_id == ids[3] else "low"
        person.save(lesson_id, short_page(title=mark, confidence=confidence))
    page = visitor.page
    visitor.visit("Main Page")
    expect(page.locator(".s3rm-ways a[href*=LessonReview]")).to_contain_text(re.compile(r"\d"))
    for section in ("#s3rm-recent", "#s3rm-needy"):
        expect(page.locator(f"{section} li").first).to_have_attribute("data-lesson", ids[-1])

    visitor.visit("Special:Lessons", author=person.name)
    first_page = visitor.results()
    visitor.follow(page.get_by_role("link", name="Next"))
    assert first_page + visitor.results() == ids[::-1]
    visitor.visit("Special:Lessons", q=mark, confidence="medium")
    assert visitor.results() == [ids[3]]


def test_lists_flag_what_other_lessons_say(visitor, agent):
    mark = word()
    old, new = (agent.create(title=mark)["lesson_id"] for _ in range(2))
    agent.link(new, "contradicts", old)
    visitor.visit("Special:Lessons", q=mark, state="contradicted")
    assert visitor.results() == [old]
    expect(visitor.page.locator("[data-lesson] .s3rm-flag-contradicted")).to_be_visible()


def test_search_works_while_the_adapter_is_down(visitor, agent, site):
    mark = word()
    best = agent.create(observation=f"{mark}에서 대역폭이 줄었다.")["lesson_id"]
    agent.create(observation=mark)
    local = site.data_dir / "LocalSettings.local.php"
    # Only requests that carry the cookie lose the adapter, so no cached copy of this can linger.
    local.write_text(
        "<?php if ( isset( $_COOKIE['down'] ) ) "
        f"$wgS3RMAdapterUrl = 'http://127.0.0.1:{free_ports()}';"
    )
    visitor.page.context.add_cookies([{"name": "down", "value": "1", "url": site.wiki_url}])
    try:
        with visitor.page.expect_response(lambda reply: reply.url.endswith("/similar")) as asked:
            visitor.read(best)
        assert asked.value.json() == {"lessons": []}
        expect(visitor.page.locator(".s3rm-lead")).to_be_visible()
        visitor.visit("Special:Search", search=f"대역폭을 {mark}")
    finally:
        local.unlink()
    expect(visitor.page.locator(".s3rm-unranked")).to_be_visible()
    assert visitor.results()[0] == best


def test_a_pasted_log_says_whether_the_lab_has_met_it(visitor, agent):
    mark, page = word(), visitor.page
    error = f"RuntimeError: {mark} watchdog caught collective timeout in {word()}_reduce"
    met = agent.create(observation=f"The job died with `{error}`.")["lesson_id"]
    agent.search(mark)
    visitor.visit("Main Page")
    log = log_around(error, 400)
    search(visitor, log)
    expect(page.locator("#s3rm-strong h2")).to_have_text("The lab has probably met this")
    assert visitor.results()[0] == met
    assert mark not in page.url

    visitor.follow(page.locator(".s3rm-result-title").first)
    page.go_back()
    expect(page.locator(BOX)).to_have_value(log)

    search(visitor, f"ValueError: {word()} shader {word()} compilation refused\n{mark} {word()}")
    expect(page.locator("#s3rm-only-weak h2")).to_contain_text("These are the nearest")
    assert met in visitor.results()


def test_a_paste_past_a_visitors_limit_is_kept_and_explained(visitor):
    visitor.visit("Special:Lessons")
    visitor.page.wait_for_selector(".s3rm-search.s3rm-ready")
    box = visitor.page.locator(BOX)
    box.fill("오류가 났다 " * 4000)
    box.press("Enter")
    assert "log in" in box.evaluate("box => box.validationMessage")
    search(visitor, "오류가 났다 " * 3000)
    expect(visitor.page.locator(".s3rm-total")).to_contain_text("Lesson")


def test_a_paste_past_everyones_limit_is_refused(person, site):
    sent = {"title": "Special:Lessons", "q": "a line\n" * 40_000}
    assert "more than 256 KiB" in person.http.post(f"{site.wiki_url}/index.php", data=sent).text


def test_the_header_box_keeps_the_lines_of_a_paste(visitor):
    page, text = visitor.page, "Traceback (most recent call last):\n  KeyError: 'rank'"
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.visit("Main Page")
    page.wait_for_function("window.mw?.loader?.getState('skins.vector.js') === 'ready'")
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.click("#searchInput")
    box = page.wait_for_selector(".cdx-typeahead-search .cdx-search-input [role=combobox]")
    box.press("ControlOrMeta+V")
    with page.expect_navigation():
        box.press("Enter")
    expect(page.locator(BOX)).to_have_value(text)


@pytest.mark.parametrize("source", ["arXiv:2309.06180", "doi:10.1145/3600006.3613165", "10.9.8.7"])
def test_the_header_box_searches_for_what_looks_like_another_site(person, agent, site, source):
    lesson_id = agent.create()["lesson_id"]
    agent.attach(lesson_id, citation=f"See {source}")
    agent.search(source)
    address = f"{site.wiki_url}/index.php"
    sent = person.http.get(address, params={"search": source}, allow_redirects=False)
    assert sent.headers["Location"].startswith(f"{address}?title=Special:Lessons&")
    assert f'data-lesson="{lesson_id}"' in person.http.get(sent.headers["Location"]).text


def test_a_sources_address_or_hash_finds_what_rests_on_it(visitor, agent):
    url, digest = f"https://example.org/runs/{word()}.log", word().encode().hex().ljust(64, "0")
    lesson_id = agent.create()["lesson_id"]
    agent.verify(agent.attach(lesson_id, url=url), source_sha256=digest)
    agent.search(digest)
    for query in (url, digest):
        visitor.visit("Special:Lessons", q=query)
        assert visitor.results()[0] == lesson_id
        expect(visitor.page.locator(".s3rm-match").first).to_contain_text(query)


def test_a_corrected_query_is_said(visitor, agent):
    lesson_id = agent.create(title="The xylophonist stalls")["lesson_id"]
    agent.search("xylophonist")
    visitor.visit("Special:Lessons", q="xylophomist")
    expect(visitor.page.locator(".s3rm-corrected")).to_contain_text("results for “xylophonist”")
    expect(visitor.page.locator(f"[data-lesson={lesson_id}] mark")).to_have_text("xylophonist")


def test_back_shows_the_filters_that_are_applied(visitor):
    page = visitor.page
    visitor.visit("Special:Lessons", confidence="low")
    page.wait_for_selector(".s3rm-search.s3rm-ready")
    with page.expect_navigation():
        page.select_option("[name=confidence]", "high")
    page.go_back()
    page.wait_for_selector(".s3rm-search.s3rm-ready")
    assert page.input_value("[name=confidence]") == "low"


def test_filters_come_before_any_cut_and_totals_are_true(visitor, agent, site):
    """Each of these outranks the one that the filter keeps, and there is more than a page."""
    mark, page = word(), visitor.page
    many = [
        {"title": mark, "reusable_lesson": f"{mark} {n}", "confidence": "low"} for n in range(22)
    ]
    last = {"id": mark[::-1], "title": "Last", "reusable_lesson": mark, "confidence": "medium"}
    site.maintenance("importLessons", stdin=json_lines(*many, last), check=True)
    agent.search(mark)
    visitor.visit("Special:Lessons", q=mark, state="needs_evidence", confidence="medium")
    assert visitor.results() == [last["id"]]
    for query in (mark, f"{mark}\n{mark}"):
        visitor.visit("Special:Lessons")
        search(visitor, query)
        expect(page.locator(".s3rm-total [role=status]")).to_have_text("23 Lessons")
        first_page = visitor.results()
        visitor.follow(page.locator(".s3rm-pager").get_by_text("Next"))
        assert len({*first_page, *visitor.results()}) == 23
