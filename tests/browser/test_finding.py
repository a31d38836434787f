from playwright.sync_api import expect

from support.browser import AWKWARD_LINE
from support.mcp import word
from support.stack import free_ports
from support.wiki import short_page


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


def test_new_lessons_are_listed_filtered_and_paged_at_once(visitor, person):
    mark = word()
    ids = [f"{mark}_{number}" for number in range(21)]
    visitor.visit("Main Page")
    for lesson_id in ids:
        confidence = "medium" if lesson_id == ids[3] else "low"
        person.save(lesson_id, short_page(title=mark, confidence=confidence))
    page = visitor.page
    visitor.visit("Main Page")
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
        visitor.visit("Special:Search", search=f"대역폭을 {mark}")
    finally:
        local.unlink()
    expect(visitor.page.locator(".s3rm-unranked")).to_be_visible()
    assert visitor.results()[0] == best
