"""Each member's own token, and the name that goes with what it writes."""

import pytest

from s3rm.admin.system.private_files import read_env
from support.mcp import bearer, connect_blocking, draft, ids, post_draft, post_tool, word
from support.wiki import TIMEOUT, Agent, Wiki, WikiError, call, short_page, timestamp, unique_id

# As long as a name may be, and in more than one script.
LONGEST_START = "김민준.GPU-node_"


def add_token(stack, name, *options):
    return stack.run("token", "add", name, *options).strip()


@pytest.fixture(scope="module")
def member(stack):
    name = (LONGEST_START + word() * 3)[:39]
    with connect_blocking(stack.mcp_url, add_token(stack, name)) as agent:
        agent.name = name
        yield agent


def test_a_token_starts_and_ends_at_once_on_every_adapter(stack, tmp_path):
    name, reader, file = word(), word(), tmp_path / "member.env"
    limits = {"S3RM_MCP_WRITE_RATE_PER_MINUTE": 1, "S3RM_MCP_WRITE_BURST": 1}
    # The second cannot see the wiki's files, like one on another machine.
    with stack.adapter(S3RM_JOB_STATUS_FILE="", **limits) as second:
        assert add_token(stack, name, "--handover", file) == ""
        handed = read_env(file)
        token, other = handed["S3RM_MCP_TOKEN"], add_token(stack, word())
        assert (handed["S3RM_MCP_URL"], file.stat().st_mode & 0o777) == (stack.mcp_url, 0o600)
        assert post_draft(stack.mcp_url, headers=bearer(token)) == "applied"
        outcomes = [post_draft(second.mcp_url, headers=bearer(t)) for t in (token, token, other)]
        assert outcomes == ["applied", "rate_limited", "applied"]
        assert post_draft(second.mcp_url, headers=bearer(stack.token)) == "applied"

        only_reads = bearer(add_token(stack, reader, "--read-only"))
        assert post_draft(stack.mcp_url, headers=only_reads) == "unauthorized"
        assert "items" in post_tool(stack.mcp_url, "search_lessons", {}, headers=only_reads)
        listed = stack.run("token", "list")
        assert f"{name}\tread-write" in listed
        assert f"{reader}\tread-only" in listed

        stack.run("token", "revoke", name.upper())
        for url in (stack.mcp_url, second.mcp_url):
            assert post_draft(url, headers=bearer(token)) == "unauthorized"
    assert post_draft(stack.mcp_url, headers=bearer(other)) == "applied"
    assert name not in stack.run("token", "list")
    assert token not in str(stack.sql("SELECT * FROM s3rm_token")) + listed
    assert (
        "tokens"
        not in Wiki(stack.wiki_url)
        .http.get(
            f"{stack.wiki_url}/rest.php/s3rm/v1/changes", params={"since": "0/~"}, timeout=TIMEOUT
        )
        .json()
    )


def test_mistakes_with_tokens_are_named(stack, member, tmp_path):
    (tmp_path / "taken").write_text("kept")
    for arguments, cause in (
        (("add", member.name.upper()), "already has a token"),
        (("add", "two words"), "up to 39 letters"),
        (("add", "x" * 40), "up to 39 letters"),
        (("add", word(), "--handover", tmp_path / "taken"), "a new file"),
        (("revoke", "nobody"), "No token is named nobody"),
    ):
        result = stack.s3rm("token", *arguments)
        assert result.returncode
        assert cause in result.stderr
        assert result.stdout == ""
    pasted = draft(observation=f"export S3RM_MCP_TOKEN=s3rm_{'1f' * 32}")
    assert member.error("create_lesson_draft", draft=pasted)["code"] == "secret_detected"


def test_the_name_goes_with_every_write(stack, member):
    written, other = member.create(), member.create()["lesson_id"]
    lesson_id = written["lesson_id"]
    written |= member.verify(written)
    member.revise(written, context="Two nodes.")
    member.link(lesson_id, "refines", other)
    with connect_blocking(stack.mcp_url, stack.token) as shared:
        shared.attach(lesson_id, citation="By the shared token")

    fields = ("author", "on_behalf_of", "history", "citations", "verifications", "relations")
    lesson = member.get(lesson_id, *fields, citation_detail="full")["lesson"]
    assert (lesson["author"], lesson["on_behalf_of"]) == (stack.agent_user, member.name)
    assert [step.get("on_behalf_of") for step in lesson["history"]] == [None, *[member.name] * 4]
    entries = (*lesson["citations"], *lesson["verifications"], *lesson["relations"])
    assert [each["on_behalf_of"] for each in entries] == [member.name, "", *[member.name] * 2]
    assert "on_behalf_of" not in str(member.get(lesson_id, *fields[3:], citation_detail="full"))
    for author in (member.name, stack.agent_user):
        found = member.call("search_lessons", query=lesson_id, filters={"authors": [author]})
        assert lesson_id in ids(found)

    def page(**query):
        return Wiki(stack.wiki_url).http.get(f"{stack.wiki_url}/index.php", params=query).text

    assert page(title=f"Lesson:{lesson_id}").count(f"Agent for {member.name}") >= 4
    revised = page(oldid=lesson["history"][2]["revision_id"])
    assert f"Last changed by Agent for {member.name}" in revised
    assert page(title=f"Lesson:{lesson_id}", action="history").count(f"For {member.name}") == 4
    assert lesson_id in page(title="Special:Lessons", author=member.name)
    assert f"Agent for {member.name}" in page(title="Special:LessonActivity")


def test_the_longest_request_still_fits_and_replays(stack, member):
    written, longest = member.create(), {"operation_id": (word() * 9)[:128], "reason": "이" * 300}
    first = member.revise(written, context="Two nodes.", **longest)
    [step, _] = member.get(written["lesson_id"], "history")["lesson"]["history"]
    assert (step["reason"], step["on_behalf_of"]) == (longest["reason"], member.name)
    with connect_blocking(stack.mcp_url, stack.token) as shared:
        for agent in (member, shared):
            again = agent.revise(written, context="Two nodes.", **longest)
            assert again == first | {"status": "replayed"}
    with pytest.raises(Exception, match="operation_conflict"):
        member.revise(written, context="Three nodes.", **longest)


def test_nobody_else_can_give_or_take_the_name(stack, member):
    lesson_id, person = member.create()["lesson_id"], Wiki.new_person(stack)
    mark = f"|on_behalf_of={member.name}\n"
    person.save(lesson_id, person.text(lesson_id).replace(mark, "").replace("log 7", "log 8"))
    assert person.text(lesson_id).count(mark) == 2

    text, stamp = person.text(lesson_id), {"added_by": person.name, "added_at": timestamp()}
    piece = {"citation": "Mine", "kind": "log", "verification_basis": "full_text"}
    for page, forged in (
        (lesson_id, text.replace(mark, "|on_behalf_of=other\n", 1)),
        (lesson_id, "|on_behalf_of=other\n".join(text.rsplit(mark, 1))),
        (lesson_id, f"{text}\n{call('Lesson evidence', **piece, **stamp, on_behalf_of='other')}"),
        (unique_id(), short_page(on_behalf_of="other")),
    ):
        with pytest.raises(WikiError, match=r"on_behalf_of|On behalf of"):
            person.save(page, forged)
    imitation = person.history(lesson_id)[-1]["comment"]
    with pytest.raises(WikiError, match="summary"):
        person.replace(lesson_id, "log 8", "log 9", summary=imitation)
    claimed = draft() | {"on_behalf_of": "other"}
    assert member.error("create_lesson_draft", draft=claimed)["code"] == "invalid_request"
    with pytest.raises(WikiError, match="on_behalf_of"):
        Agent.of(stack).create(on_behalf_of="a */ b")
