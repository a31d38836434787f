"""Evidence that brings its text, and quotes from it."""

import hashlib
import json

import pytest

from support.mcp import HTTP, connect, draft, evidence, receipt, word

pytestmark = pytest.mark.anyio

LIMIT = 256 * 1024


def quoting(text, quote):
    piece = evidence(source_text=text, source_name=f"{word()}.py.log")
    return piece | {"verification": receipt(source_sha256=None, quote=quote)}


async def kept(agent, written):
    citations = (await agent.get(written["lesson_id"], "citations"))["lesson"]["citations"]
    return HTTP.get(citations[-1]["url"]).content


async def test_one_call_records_a_lesson_keeps_its_log_and_ties_the_claim_to_it(agent):
    log = "".join(f"step {step}  loss 0.{step:03} \x1b[32m완료\x1b[0m\r\n" for step in range(270))
    sent = draft(confidence="high", initial_evidence=quoting(log, "step 41 loss 0.041"))
    written = await agent.call("create_lesson_draft", draft=sent)

    assert await kept(agent, written) == log.encode()
    assert written["source_sha256"] == hashlib.sha256(log.encode()).hexdigest()
    replayed = await agent.call("create_lesson_draft", draft=sent)
    assert (replayed["status"], replayed["source_sha256"]) == ("replayed", written["source_sha256"])

    lesson = (await agent.get(written["lesson_id"], "verifications", "trust"))["lesson"]
    assert set(lesson["trust"]["claims"].values()) == {"checked"}
    assert lesson["verifications"][0]["quote_lines"] == "42-42"
    address = f"s3rm://lessons/{lesson['id']}/evidence/{written['evidence_id']}?start_line=42"
    source = json.loads((await agent.client.read_resource(address)).contents[0].text)
    assert (source["integrity_status"], source["text"][:7]) == ("matched", "step 41")

    for fields, knows_quotes in ((["verifications"], False), (["verifications", "history"], True)):
        [shown] = (await agent.get(lesson["id"], *fields))["lesson"]["verifications"]
        assert ("quote" in shown) == knows_quotes


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff  e\u0301 \u1112\u1161\u11ab 🚀\t{{x}} ~~~~ &amp; %41+\r\r\n\n ",
        '{"a": null}',
        "<html><script>alert(1)</script></html>",
        "é" * (LIMIT // 2),
        '"\n' * (LIMIT // 2),
    ],
    ids=["unnormalised", "json", "html", "longest", "longest escaped"],
)
async def test_the_bytes_are_exact(agent, text):
    written = await agent.attach((await agent.create())["lesson_id"], source_text=text)
    assert await kept(agent, written) == text.encode()


@pytest.mark.parametrize(
    ("changes", "code", "named"),
    [
        ({"source_text": "é" * (LIMIT // 2) + "."}, "limit_exceeded", "source_text"),
        ({"source_text": "done ghp_" + "aB3" * 12}, "secret_detected", "source_text"),
        ({"source_text": "failed"}, "invalid_request", "quote"),
        ({"source_text": None}, "invalid_request", "source_text"),
        ({"url": "https://example.org/log"}, "invalid_request", "url"),
        ({"source_text": None, "source_name": None}, "invalid_request", "source_sha256"),
    ],
    ids=["long", "secret", "misquoted", "only a name", "also a url", "no hash"],
)
async def test_a_refusal_names_its_cause_and_stores_nothing(stack, agent, changes, code, named):
    piece = quoting("done", "done")
    sent = draft(initial_evidence=piece | changes)
    error = await agent.error("create_lesson_draft", draft=sent)
    assert error["code"] == code
    assert named in error["message"]
    assert (await agent.error("get_lesson", lesson_id=sent["lesson_id"]))["code"] == "not_found"
    assert not list(stack.data_dir.glob(f"uploads/**/{piece['source_name'][:15]}*"))


@pytest.mark.parametrize(
    ("settings", "is_kept"),
    [
        ({"S3RM_MCP_SOURCE_TEXT": "false"}, False),
        ({"S3RM_MCP_WRITE_AUTH_MODE": "open"}, False),
        ({"S3RM_MCP_WRITE_AUTH_MODE": "open", "S3RM_MCP_SOURCE_TEXT": "true"}, True),
    ],
)
async def test_the_operator_decides_whether_agents_keep_files(stack, settings, is_kept):
    with stack.adapter(**settings) as adapter:
        async with connect(adapter.mcp_url, adapter.token) as agent:
            lesson_id, piece = (await agent.create())["lesson_id"], evidence(source_text="done")
            replies = [
                await agent.attempt("create_lesson_draft", draft=draft(initial_evidence=piece)),
                await agent.attempt(
                    "attach_evidence",
                    lesson_id=lesson_id,
                    evidence=piece | {"operation_id": word()},
                ),
            ]
    for reply in replies:
        assert "source_sha256" in reply if is_kept else "turned this off" in reply["message"]
