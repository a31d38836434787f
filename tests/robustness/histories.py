"""Records what concurrent agents, people and readers were told, and checks it afterwards."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from robustness.effort import done
from support import mcp
from support.freshness import wait_until_it_stops_asking
from support.wiki import Wiki, WikiError, call

CONFLICTS = ("revision_conflict", "editconflict")


@dataclass(frozen=True)
class Event:
    kind: str
    lesson_id: str
    began: float
    ended: float
    revision: int
    mark: str = ""
    based_on: int = 0


class History:
    def __init__(self, stack, lessons=2):
        self.stack = stack
        self.events = []
        self.refused = []
        self.ids = [self._create() for _ in range(lessons)]

    def tool(self, name, **arguments):
        done["concurrent operations"] += 1
        headers = mcp.bearer(self.stack.token)
        return mcp.post_tool(self.stack.mcp_url, name, arguments, headers=headers)

    def _create(self):
        draft = mcp.draft(initial_evidence=mcp.evidence(evidence_id="first", citation="first"))
        return self.tool("create_lesson_draft", draft=draft)["lesson_id"]

    def note(self, kind, lesson_id, began, revision, *details):
        self.events.append(Event(kind, lesson_id, began, time.monotonic(), revision, *details))

    def read(self, lesson_id):
        began = time.monotonic()
        reply = self.tool("get_lesson", lesson_id=lesson_id)
        assert reply.get("code") != "not_found", "a read went back in time, to before the creation"
        assert "revision_id" in reply, reply
        self.note("read", lesson_id, began, reply["revision_id"])
        return reply["revision_id"]

    def append(self, lesson_id):
        began, mark = time.monotonic(), mcp.word()
        evidence = mcp.evidence(operation_id=mark, citation=mark)
        # Twice, as a client does that lost the reply.
        replies = [
            self.tool("attach_evidence", lesson_id=lesson_id, evidence=evidence) for _ in "12"
        ]
        assert [reply.get("status") for reply in replies] == ["applied", "replayed"], replies
        self.note("append", lesson_id, began, replies[0]["applied_revision_id"], mark)

    def swap(self, lesson_id):
        based_on, began, mark = self.read(lesson_id), time.monotonic(), mcp.word()
        written = {"lesson_id": lesson_id, "current_revision_id": based_on, "evidence_id": "first"}
        reply = self.tool("revise_lesson", revision=mcp.revision(written, title=mark))
        if reply.get("code") in CONFLICTS:
            self.refused.append(mark)
        else:
            assert "status" in reply, reply
            self.note("swap", lesson_id, began, reply["applied_revision_id"], mark, based_on)

    def append_by_hand(self, person, lesson_id):
        done["concurrent operations"] += 1
        base, mark = person.history(lesson_id, limit=1)[0], mcp.word()
        text = base["text"] + "\n" + call("Lesson evidence", **mcp.evidence(citation=mark))
        began = time.monotonic()
        try:
            edit = person.save(lesson_id, text, baserevid=base["revid"])
        except WikiError as refusal:
            if refusal.code not in CONFLICTS:
                raise
            self.refused.append(mark)
        else:
            self.note("append", lesson_id, began, edit["newrevid"], mark)

    def run(self, seed, turns):
        people = [Wiki.new_person(self.stack) for _ in range(2)]
        roles = [self.append] * 2 + [self.swap] * 3 + [self.read] * 2
        roles += [
            lambda lesson_id, p=person: self.append_by_hand(p, lesson_id) for person in people
        ]

        def play(number):
            chance = random.Random(f"{seed} {number}")
            for _ in range(turns):
                roles[number](chance.choice(self.ids))

        with ThreadPoolExecutor(len(roles)) as pool:
            list(pool.map(play, range(len(roles))))
        # Among so many writers an adapter nearly always asks, so each also writes in a lull.
        for role in roles:
            wait_until_it_stops_asking(self.stack)
            role(self.ids[0])
            self.read(self.ids[0])
        return self

    def check(self):
        wiki = Wiki(self.stack.wiki_url)
        for lesson_id in self.ids:
            events = [event for event in self.events if event.lesson_id == lesson_id]
            writes = [event for event in events if event.kind != "read"]
            revisions = {each["revid"]: each for each in wiki.history(lesson_id, limit=None)}

            citations = Counter(each["citation"] for each in wiki.lesson(lesson_id)["citations"])
            acknowledged = Counter(event.mark for event in writes if event.kind == "append")
            assert citations == acknowledged + Counter(["first"]), "a write was lost or doubled"
            assert (
                len(revisions) == len({event.revision for event in writes}) + 1 == len(writes) + 1
            )
            assert not any(m in each["text"] for m in self.refused for each in revisions.values())

            for swap in (event for event in writes if event.kind == "swap"):
                stored = revisions[swap.revision]
                assert stored["parentid"] == swap.based_on, "a stale revision won"
                assert swap.mark in stored["text"]

            for read in (event for event in events if event.kind == "read"):
                known = [event.revision for event in events if event.ended < read.began]
                assert read.revision >= max(known, default=0), "a read went back in time"
