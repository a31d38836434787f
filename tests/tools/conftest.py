import json

import pytest

from support.mcp import connect, word
from support.wiki import Wiki


@pytest.fixture
async def agent(stack):
    async with connect(stack.mcp_url, stack.token) as connected:
        yield connected


@pytest.fixture(scope="session")
def admin(stack):
    return Wiki.admin(stack)


@pytest.fixture(scope="session")
def load(stack):
    """Imports Lessons as the operator does, which may set origins, authors and times."""

    def run(*lessons):
        base = {"title": "Imported", "reusable_lesson": "Keep it.", "confidence": "low"}
        lines = [json.dumps({"id": word(), **base, **lesson}) for lesson in lessons]
        output = stack.maintenance("importLessons", stdin="\n".join(lines)).stdout
        reports = [json.loads(line) for line in output.splitlines()]
        assert [report["status"] for report in reports] == ["created"] * len(lines), reports
        return [report["id"] for report in reports]

    return run
