"""The queries behind the pages of activity and review, on whichever database the stack has."""

import json
import re

from support.wiki import TIMEOUT, Agent, Wiki, unique_id


def test_activity_and_review_find_a_contradiction(stack):
    agent, topic = Agent.of(stack), unique_id("topic")
    old, new = agent.create(topics=[topic]), agent.create(topics=[topic])
    Wiki.new_person(stack).append(new, "Lesson relation", relation="contradicts", to_lesson=old)
    line = {"title": topic, "reusable_lesson": "R", "confidence": "low", "topics": [topic]}
    stack.maintenance("importLessons", stdin=json.dumps(line), check=True)

    def view(page, **query):
        params = {"title": f"Special:Lesson{page}", "uselang": "en", **query}
        reply = Wiki(stack.wiki_url).http.get(
            f"{stack.wiki_url}/index.php", params=params, timeout=TIMEOUT
        )
        assert reply.status_code == 200
        return re.findall(r'data-lesson="([^"]+)"', reply.text), reply.text

    lessons, text = view("Activity", topic=topic)
    assert lessons == [new, old, new]
    assert "now contradicts" in text
    assert "1 Lesson was imported" in text
    assert view("Activity", topic=topic, person=stack.agent_user)[0] == [new, old]
    assert view("Review", show="contradicted")[0][0] == old
    assert "Likely duplicates" in view("Review")[1]
    for odd in [{"topic[]": "x"}, {"days": "-1e99"}, {"show": "new", "offset": "9" * 30}]:
        view("Activity", **odd)
        view("Review", **odd)
