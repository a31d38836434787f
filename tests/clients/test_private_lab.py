"""A private lab behind Caddy on MariaDB, with a browser, Codex and a GitHub login at once."""

import httpx2
import pytest
from playwright.sync_api import expect

from support.browser import Researcher, running_chromium
from support.coding_agents import NAME, codex_app_server, set_up_codex
from support.github import github_stand_in
from support.mcp import bearer, connect_blocking, draft, post_rpc
from support.oauth import OAuthClient


@pytest.fixture
def lab(new_lab):
    with github_stand_in() as github:
        lab = new_lab(adapters=1, S3RM_PRIVATE="true", **github.settings())
        with httpx2.Client(verify=lab.public.tls, timeout=120, trust_env=False) as lab.http:
            yield lab


def test_one_members_agent_is_revoked_and_reverted_alone(lab, programs):
    public, token = lab.public, lab.run("token", "add", "minjun").strip()
    login = OAuthClient(public.url, http=lab.http).log_in()["access_token"]
    set_up_codex(programs, "--data", lab.data_dir, "--mode", "token")
    with (
        lab.adapter() as second,
        connect_blocking(public.mcp_url, login, verify=public.tls) as colleague,
        codex_app_server(programs, S3RM_MCP_TOKEN=token, SSL_CERT_FILE=public.authority) as request,
    ):
        where = {"threadId": request("thread/start")["thread"]["id"], "server": NAME}

        def codex(tool, **arguments):
            reply = request("mcpServer/tool/call", **where, tool=tool, arguments=arguments)
            return reply["structuredContent"]

        theirs = colleague.create(title="An unpublished result")["lesson_id"]
        rubbish = codex("create_lesson_draft", draft=draft())["lesson_id"]
        link = {"from_lesson": theirs, "relation": "refines", "to_lesson": rubbish}
        codex("link_lessons", **link, operation_id="link")
        colleague.attach(theirs, citation="A later run")
        assert codex("get_lesson", lesson_id=theirs)["lesson"]["title"] == "An unpublished result"

        lab.run("token", "revoke", "minjun")
        for url in (lab.mcp_url, second.mcp_url):
            call = {"name": "get_lesson", "arguments": {"lesson_id": theirs}}
            refused = post_rpc(url, "tools/call", call, headers=bearer(token))
            assert "unauthorized" in refused.text
            assert "unpublished" not in refused.text
        reverted = lab.run("revert", "--by", "Minjun")
        assert f"{rubbish} (revisions" in reverted
        assert "kept as it is" in lab.run("revert", "--by", "minjun")
        assert colleague.error("get_lesson", lesson_id=rubbish)["code"] == "not_found"
        left = colleague.get(theirs, "on_behalf_of", "citations", "relations")["lesson"]
        assert (left["on_behalf_of"], len(left["citations"])) == ("member-one", 2)
        assert left["relations"] == []

    with running_chromium() as chromium, chromium.new_context(ignore_https_errors=True) as window:
        person = Researcher(window.new_page(), public.url, page_forms=False)
        person.read(theirs)
        expect(person.page.locator("body")).to_contain_text("This research memory is private.")
        assert "unpublished" not in person.page.content()
        person.log_in(lab.admin_user, lab.admin_password)
        expect(person.page.locator("h1")).to_have_text("An unpublished result")
        expect(person.page.locator(".s3rm-facts")).to_contain_text("Agent for member-one")
    assert "no problems" in lab.run("verify")
    assert "ok       who can read" in lab.s3rm("doctor", REQUESTS_CA_BUNDLE=public.authority).stdout
