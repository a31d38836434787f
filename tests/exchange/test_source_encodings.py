"""A kept file's encoding is a guess, so the reply names it."""

import json

import pytest
import requests

from support.exchange import saved
from support.mcp import connect, evidence, word
from support.wiki import TIMEOUT


def served_as(url):
    return requests.get(url, timeout=TIMEOUT).headers["Content-Type"]


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("content", "text", "encoding"),
    [
        ("fork: 40 µs".encode("cp1252"), "fork: 40 µs", "Windows-1252"),
        ("Größe für 20 °C".encode("cp1252"), "Größe für 20 °C", "Windows-1252"),
        ("똠방각하 지연".encode("cp949"), "똠방각하 지연", "EUC-KR"),
        ("\ufeff40 µs".encode("utf-16-be"), "40 µs", "UTF-16BE"),
        ("40 µs".encode(), "40 µs", None),
        ("지연 시간".encode()[:-1], "지연 시\ufffd", None),
    ],
    ids=["micro", "german", "korean", "utf-16", "utf-8", "utf-8 cut off"],
)
async def test_any_encoding_but_utf8_is_named(stack, tmp_path, content, text, encoding):
    path = saved(tmp_path / f"{word()}.log", content)
    url = json.loads(stack.s3rm("source", "add", "--json", str(path)).stdout)["url"]
    async with connect(stack.mcp_url, stack.token) as agent:
        written = await agent.create(initial_evidence=evidence(url=url, evidence_id="log"))
        uri = f"s3rm://lessons/{written['lesson_id']}/evidence/log"
        [reply] = (await agent.client.read_resource(uri)).contents
    source = json.loads(reply.text)
    assert (source["text"], source.get("encoding")) == (text, encoding)
    assert served_as(url) == f"text/plain; charset={encoding or 'UTF-8'}"
