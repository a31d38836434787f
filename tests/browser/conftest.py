import os
from pathlib import Path

import pytest

from support.browser import PATIENCE_MS, Researcher, running_chromium
from support.mcp import connect_blocking
from support.stack import Stack
from support.wiki import Wiki


def has_extensions():
    folder = os.environ.get("S3RM_EXTENSIONS_DIR")
    names = ("PageForms", "SemanticMediaWiki")
    return bool(folder) and all(Path(folder, name, "extension.json").is_file() for name in names)


@pytest.fixture(scope="session")
def extended_stack(request):
    if not has_extensions():
        pytest.skip("S3RM_EXTENSIONS_DIR does not hold Page Forms and Semantic MediaWiki")
    return request.getfixturevalue("stack")


@pytest.fixture(scope="session")
def plain_stack(request, tmp_path_factory):
    if not os.environ.get("S3RM_EXTENSIONS_DIR"):
        yield request.getfixturevalue("stack")
        return
    private = Stack(tmp_path_factory.mktemp("plain"), S3RM_EXTENSIONS_DIR="")
    yield private.start()
    private.stop()


@pytest.fixture(scope="module", params=["built-in", "page-forms"])
def form_kind(request):
    return request.param


@pytest.fixture(scope="module")
def site(request, form_kind):
    return request.getfixturevalue("plain_stack" if form_kind == "built-in" else "extended_stack")


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: Playwright holds the thread's event loop while it runs."""
    with running_chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def person(site):
    """An ordinary account's API session."""
    return Wiki.new_person(site)


@pytest.fixture(scope="module")
def agent(site):
    with connect_blocking(site.mcp_url, site.token) as connected:
        yield connected


@pytest.fixture(scope="module")
def window(site, chromium):
    """Shared, so that scripts and styles are fetched once."""
    with chromium.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context


@pytest.fixture
def visitor(site, window, form_kind):
    window.clear_cookies()
    errors = []
    with window.new_page() as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        yield Researcher(page, site.wiki_url, page_forms=form_kind == "page-forms")
    assert not errors


@pytest.fixture
def researcher(visitor, person, site, window):
    cookies = person.http.cookies
    window.add_cookies([{"name": c.name, "value": c.value, "url": site.wiki_url} for c in cookies])
    return visitor
