import html
import re

import pytest

from support.wiki import Wiki, WikiError

CLIENTS = "Help:S3 연구 메모리/MCP 클라이언트"


def rendered(wiki, title):
    return wiki.get(action="parse", page=title)["parse"]["text"]


def test_drift_is_reported_and_repaired_but_the_main_page_is_the_labs(stack):
    admin = Wiki.admin(stack)
    assert stack.s3rm("pages", "sync", "--check").returncode == 0
    admin.act("edit", title=CLIENTS, text="Scribbled")
    admin.act("edit", title="Main Page", appendtext="\nSeminar on Friday")

    check = stack.s3rm("pages", "sync", "--check")
    assert (check.returncode, check.stdout) == (1, f"Differs: {CLIENTS}\n")
    assert "Scribbled" in rendered(admin, CLIENTS)
    assert f"Wrote: {CLIENTS}" in stack.s3rm("pages", "sync").stdout
    assert "Wrote" not in stack.s3rm("pages", "sync").stdout
    assert "Seminar on Friday" in rendered(admin, "Main Page")


def test_help_pages_name_their_source_and_this_server(stack):
    page = rendered(Wiki(stack.wiki_url), CLIENTS)
    assert "docs/ko/connecting.md" in page
    assert any(stack.mcp_url in html.unescape(b) for b in re.findall("<pre>.*?</pre>", page, re.S))
    assert "redlink" not in page
    assert "&lt;!--" not in page


def test_only_administrators_edit_managed_pages(stack):
    person = Wiki.new_person(stack)
    for title in (CLIENTS, "Template:Lesson"):
        with pytest.raises(WikiError, match="protectednamespace"):
            person.act("edit", title=title, text="Scribbled")


def test_the_export_restores_pages_through_the_wikis_import(stack):
    admin = Wiki.admin(stack)
    admin.act("delete", title="Help:S3 연구 메모리/보안")
    xml = stack.s3rm("pages", "export", "--without=PageForms", "--without=SemanticMediaWiki").stdout
    assert "<title>Form:" not in xml
    admin.act("import", interwikiprefix="s3rm", files={"xml": ("pages.xml", xml.encode())})
    assert stack.s3rm("pages", "sync", "--check").returncode == 0

    everything = stack.s3rm("pages", "export").stdout
    for title in ("Form:Lesson", "Property:Confidence", "Template:Lesson evidence"):
        assert f"<title>{title}</title>" in everything
