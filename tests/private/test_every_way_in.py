"""One installation is switched to private and back, and asked for a Lesson in every way."""

import json
import os

import pytest
import requests

from private.ways_in import Secret, found_in_adapter, found_in_wiki
from s3rm.wiki.signing import adapter_proof
from support.mcp import HTTP, bearer, connect_blocking, post_draft, post_rpc, post_tool
from support.stack import Stack
from support.wiki import TIMEOUT, Wiki

# Each of these must tell something while the lab is public, or its silence would prove nothing.
TELLING = {
    *(f"Special:{name}" for name in ("Lessons", "CiteLesson", "KeptSource", "LessonTopics")),
    *(f"Special:{name}" for name in ("LessonActivity", "LessonReview", "Recentchanges", "Export")),
    *(f"action={name}" for name in ("view", "raw", "history", "info", "render")),
    *(f"api:action={name}" for name in ("parse", "compare", "feedrecentchanges")),
    *(f"api:{name}" for name in ("list=allpages", "list=allimages", "prop=revisions")),
    *(f"rest:/s3rm/v1/{path}" for path in ("changes", "suggestions", "sources/{name}")),
    *(f"rest:/s3rm/v1/lessons/{{id}}{path}" for path in ("", "/source", "/similar")),
    *("rest:/v1/page/{title}", "main page", "diff", "history feed", "activity feed", "by number"),
    *("search_lessons", "get_lesson", "audit_lessons", "find_related_lessons", "find_analogies"),
    *("hook", "lesson resource", "source resource", "/candidates", "/topics"),
}
TELLING_WITH_EXTENSIONS = {"RDF", "ask", "form", "api:action=ask"}


def telling(found):
    return {name: kinds for name, kinds in found.items() if kinds}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Private now. `while_public` is what a visitor found before, which also filled the caches."""
    lab = Stack(tmp_path_factory.mktemp("private"))
    try:
        with connect_blocking(lab.start().mcp_url, lab.token) as agent:
            lab.secret = Secret.write(lab, agent)
        lab.maintenance("runJobs", check=True)
        lab.while_public = found_in_wiki(lab, lab.secret) | found_in_adapter(lab, lab.secret)
        lab.stop()
        yield lab.start(S3RM_PRIVATE="true")
    finally:
        lab.stop()


def test_a_visitor_finds_everything_while_the_lab_is_public(lab):
    extended = TELLING_WITH_EXTENSIONS if os.environ.get("S3RM_EXTENSIONS_DIR") else set()
    assert (TELLING | extended) - telling(lab.while_public).keys() == set()
    assert set().union(*lab.while_public.values()) == lab.secret.words.keys()


def test_a_visitor_finds_nothing(lab):
    found = found_in_wiki(lab, lab.secret) | found_in_adapter(lab, lab.secret)
    assert found.keys() == lab.while_public.keys()
    assert telling(found) == {}


def test_a_revoked_token_finds_nothing(lab):
    token = lab.run("token", "add", "leaver", "--read-only").strip()
    assert "search_lessons" in telling(found_in_adapter(lab, lab.secret, token))
    lab.run("token", "revoke", "leaver")
    assert telling(found_in_adapter(lab, lab.secret, token)) == {}
    assert telling(found_in_wiki(lab, lab.secret, headers=bearer(token))) == {}


def test_a_blocked_account_finds_nothing(lab):
    # Of all accounts, only the agent's keeps its session through a block.
    agent, admin = Wiki(lab.wiki_url).log_in(lab.agent_user, lab.agent_password), Wiki.admin(lab)
    person = Wiki.new_person(lab)
    assert agent.lesson(lab.secret.id) == person.lesson(lab.secret.id)
    for account in (agent, person):
        admin.act("block", user=account.name)
    try:
        assert telling(found_in_wiki(lab, lab.secret, cookies=agent.http.cookies)) == {}
        assert person.record(lab.secret.id)["httpCode"] == 403
        assert post_draft(lab.mcp_url, headers=bearer(lab.token)) == "unauthorized"
        lab.run("bootstrap")
    finally:
        admin.act("unblock", user=agent.name)


def test_only_an_adapter_that_is_private_too_may_read(lab):
    def status(key, *, private):
        url = f"{lab.wiki_url}/rest.php/s3rm/v1/changes"
        proof = adapter_proof(key, private=private)
        return requests.get(url, headers=proof, timeout=TIMEOUT).status_code

    assert status(lab.hmac_key, private=True) == 200
    assert status(lab.hmac_key, private=False) == status("k" * 64, private=True) == 403
    with lab.adapter(wait="/livez", S3RM_PRIVATE="false") as public:
        assert post_tool(public.mcp_url, "search_lessons", {})["code"] == "unavailable"
        assert "S3RM_PRIVATE" in public.log_path.read_text()


def test_a_client_without_a_token_is_told_how_to_get_one(lab):
    for headers in ({}, bearer("wrong"), bearer("s3rm_" + "0" * 64)):
        error = post_tool(lab.mcp_url, "search_lessons", {}, headers=headers)
        assert error["code"] == "unauthorized"
        assert "s3rm token add" in error["message"]
        assert "Reading needs no token" not in error["message"]
    for method, params in (("prompts/get", {"name": "recall"}), ("resources/read", {"uri": "a:b"})):
        assert "s3rm token add" in post_rpc(lab.mcp_url, method, params).json()["error"]["message"]
    assert "lessons" not in HTTP.get(lab.mcp_url.replace("/mcp", "/readyz")).json()


def test_members_read_and_are_told_what_is_true_here(lab):
    person, secret = Wiki.new_person(lab), lab.secret

    def page(title, **query):
        query |= {"title": title}
        return person.http.get(f"{lab.wiki_url}/index.php", params=query, timeout=TIMEOUT)

    with connect_blocking(lab.mcp_url, lab.token, mode="legacy") as agent:
        past = agent.get(secret.id, "history", revision_id=secret.revision_id)["lesson"]
        assert len(past["history"]) == 2
    start = {"protocolVersion": "2025-06-18", "capabilities": {}}
    start["clientInfo"] = {"name": "test", "version": "1"}
    told = [
        post_rpc(lab.mcp_url, "initialize", start).json()["result"]["instructions"],
        json.dumps(post_rpc(lab.mcp_url, "tools/list").json()),
        lab.run("connect", "codex"),
        lab.s3rm("source", "add", __file__, "--name", "a.txt").stderr,
        page("Special:EditLesson").text,
        *(page(f"Help:S3 Research Memory/{name}").text for name in ("Guide", "MCP clients")),
    ]
    for text in told:
        assert "unpublished results may go in" in text.lower()
        assert "are public" not in text
    assert "미발표 결과는 적어도" in page("Special:EditLesson", uselang="ko").text
    found = page("Special:Lessons", q="pinned")
    assert secret.words["title"] in found.text
    assert "private" in found.headers["Cache-Control"]
    similar = person.http.get(f"{lab.wiki_url}/rest.php/s3rm/v1/lessons/{secret.id}/similar")
    assert secret.words["title"] in similar.text


def test_the_choice_holds_until_it_is_changed_and_doctor_checks_it(lab):
    assert "ok       who can read" in lab.s3rm("doctor").stdout
    lab.stop()
    assert Wiki(lab.start().wiki_url).record(lab.secret.id)["httpCode"] == 403
    lab.stop()
    refused = lab.s3rm("up", "--port", lab.port, S3RM_MCP_WRITE_AUTH_MODE="open")
    assert refused.returncode == 2
    assert "open admits anyone" in refused.stderr

    lab.start(S3RM_PRIVATE="false")
    assert Wiki(lab.wiki_url).lesson(lab.secret.id)["id"] == lab.secret.id
    assert "ok       who can read" in lab.s3rm("doctor").stdout
    not_restarted = lab.s3rm("doctor", S3RM_PRIVATE="true")
    assert not_restarted.returncode == 1
    for url in (lab.wiki_url, lab.mcp_url):
        assert f"A stranger can read through {url}." in not_restarted.stdout
    lab.stop()
    lab.start(S3RM_PRIVATE="true")
