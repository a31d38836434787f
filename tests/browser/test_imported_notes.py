"""A Lesson that was imported from Markdown, as a reader sees it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.exchange import PNG, json_lines, run_import, saved
from support.mcp import word

pytestmark = pytest.mark.skipif(
    not Path("/usr/share/php/League/CommonMark").exists(),
    reason="php-league-commonmark is not installed",
)
TEXT = """Opening **words**

## Steps

- one
- two `a|b`

| GPU | p99 |
|---|---|
| A100 | 41 ms |

[![badge](https://example.org/b.svg)](https://example.org/p)
[sibling](other.md) [bad](javascript:throw(1)) <javascript:throw(2)>

![kept](fig.png) ![[fig.png|20]] ![remote](https://example.org/t.png) ![](//example.org/u.png)

<script>throw 3</script>

Inline <img src=x onerror="throw 4"> {{PAGENAME}} [[Category:Leak]] ~~~~ '''bold'''"""


def test_a_note_shows_as_markdown_and_can_do_nothing_else(site, researcher, person, tmp_path):
    page, folder, text = researcher.page, tmp_path / "notes", f"{TEXT} {word()}"
    saved(folder / "fig.png", PNG)
    saved(folder / "a.md", f"# {word()}\n\n{text}")
    saved(folder / "b.jsonl", json_lines({"title": word(), "lesson": text}))
    ids = {Path(each["place"]).stem: each["id"] for each in run_import(site, tmp_path, folder)[1]}
    assert person.lesson(ids["a"])["reusable_lesson"] == text

    researcher.read(ids["a"])
    field = page.locator("[data-field=reusable_lesson] .s3rm-prose")
    expect(field.get_by_role("heading", level=3)).to_have_text("Steps")
    expect(field.get_by_role("listitem")).to_have_text(["one", "two a|b"])
    expect(field.get_by_role("cell")).to_have_text(["A100", "41 ms"])
    links = field.locator("a").evaluate_all("all => all.map(each => each.href)")
    assert links == ["https://example.org/p", "https://example.org/t.png"]
    images = field.locator("img")
    expect(images).to_have_count(2)
    for image in images.all():
        assert image.get_attribute("src").startswith("/rest.php/s3rm/v1/sources/fig-")
        image.scroll_into_view_if_needed()
        expect(image).to_have_js_property("naturalWidth", 1)
    for typed in ("<script>throw 3</script>", TEXT.rpartition("\n")[2], "sibling"):
        expect(field).to_contain_text(typed)

    researcher.start_editing(ids["a"])
    researcher.fill(applicability="Only *here*")
    researcher.save()
    expect(page.locator("[data-field=applicability] em")).to_have_text("here")
    assert person.lesson(ids["a"])["reusable_lesson"] == text

    researcher.read(ids["b"])
    expect(field).to_contain_text("Opening **words**")
    expect(field.locator("a, img, table, h3")).to_have_count(0)
