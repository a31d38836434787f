"""What the manual promises, written again without the product's code or schema."""

import hashlib
import json
import re
from copy import deepcopy
from dataclasses import dataclass, field

CLAIMS = ["observation", "interpretation", "reusable_lesson"]
CORE = [
    *CLAIMS,
    *("title", "question", "attempt", "context", "applicability", "evidence", "confidence"),
]
EVIDENCE_MEMBERS = ["evidence_id", "citation", "kind", "verification_basis", "url", "note"]
FULLEST_LAST = ["metadata_only", "partial_source", "official_abstract", "full_text"]
FLAGS = {"superseded", "contradicted", "unbacked"}


class RefusedError(Exception):
    """Its argument is the error code."""


def digest(values, members):
    covered = {name: values.get(name, "") for name in members}
    text = json.dumps(covered, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return sha256(text)


def is_backing(receipt):
    return receipt["outcome"] == "supports" and receipt["verification_basis"] in FULLEST_LAST[2:]


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def quoted_lines(quote, log):
    """Where the quote first occurs, white space aside."""
    found = re.search(r"\s+".join(map(re.escape, quote.split())), log)
    if not found:
        raise RefusedError("invalid_request")
    first, last = (log.count("\n", 0, place) + 1 for place in found.span())
    return f"{first}-{last}"


@dataclass
class Lesson:
    core: dict
    topics: list = field(default_factory=list)
    evidence: dict = field(default_factory=dict)
    receipts: list = field(default_factory=list)
    relations: list = field(default_factory=list)
    revision: int = 0
    # Tells a Lesson from an earlier, deleted one of the same ID.
    first_revision: int = 0
    # The text of the kept file, by evidence ID.
    files: dict = field(default_factory=dict)
    # For each receipt: the core fields as it read them, and as it vouches for them.
    read: list = field(default_factory=list)
    vouched: list = field(default_factory=list)
    # The receipts that a revision may still carry over. No run lasts the hour that this allows.
    awaiting_revision: list = field(default_factory=list)

    def evidence_digest(self, evidence_id):
        return digest(self.evidence[evidence_id], EVIDENCE_MEMBERS)

    def last_receipt(self, evidence_id):
        return next((r for r in reversed(self.receipts) if r["evidence_id"] == evidence_id), {})

    def current_outcome(self, evidence_id):
        receipt = self.last_receipt(evidence_id)
        current = receipt.get("evidence_digest") == self.evidence_digest(evidence_id)
        return receipt["outcome"] if current else None

    def backed(self, evidence_ids):
        return {
            claim
            for each in evidence_ids
            if self.current_outcome(each) and is_backing(self.last_receipt(each))
            for claim in self.last_receipt(each)["claim_fields"]
        }

    def add_receipt(self, evidence_id, receipt):
        stamp = {"evidence_id": evidence_id, "evidence_digest": self.evidence_digest(evidence_id)}
        log = self.files[evidence_id]
        stamp["quote_lines"] = (
            quoted_lines(receipt["quote"], log) if log and "quote" in receipt else ""
        )
        self.receipts.append(receipt | stamp)
        self.read.append(dict(self.core))
        self.vouched.append(dict(self.core))

    def add_evidence(self, evidence, log):
        self.evidence[evidence["evidence_id"]] = evidence
        self.files[evidence["evidence_id"]] = log

    def numbers(self, evidence_id, claim=None):
        """Of its receipts, oldest first; given a claim, of those that name it."""
        return [
            number
            for number, receipt in enumerate(self.receipts)
            if receipt["evidence_id"] == evidence_id and claim in (None, *receipt["claim_fields"])
        ]

    def has_other_file(self, receipt):
        log = self.files[receipt["evidence_id"]]
        return log is not None and sha256(log) != receipt["source_sha256"]

    def verdict(self, evidence_id):
        outcome = self.current_outcome(evidence_id)
        if outcome == "supports":
            last = self.numbers(evidence_id)[-1]
            named = self.receipts[last]["claim_fields"]
            all_changed = all(self.vouched[last][name] != self.core[name] for name in named)
            if all_changed or self.has_other_file(self.receipts[last]):
                return "unverified"
        return outcome or "unverified"

    def disputes(self, evidence_id, claim):
        numbers = self.numbers(evidence_id, claim)
        depth = {n: FULLEST_LAST.index(self.receipts[n]["verification_basis"]) for n in numbers}
        return any(
            self.receipts[number]["outcome"] == "contradicts"
            and self.read[number][claim] == self.core[claim]
            and not any(later > number and depth[later] >= depth[number] for later in numbers)
            for number in numbers
        )

    def checks(self, evidence_id, claim):
        numbers = self.numbers(evidence_id, claim)
        if not numbers or self.current_outcome(evidence_id) != "supports":
            return False
        receipt = self.receipts[numbers[-1]]
        return (
            is_backing(receipt)
            and receipt["evidence_digest"] == self.evidence_digest(evidence_id)
            and self.vouched[numbers[-1]][claim] == self.core[claim]
            and not self.has_other_file(receipt)
        )

    def state(self, claim):
        if any(self.disputes(each, claim) for each in self.evidence):
            return "disputed"
        if any(self.checks(each, claim) for each in self.evidence):
            return "checked"
        once_checked = {
            texts[claim]
            for receipt, texts in zip(self.receipts, self.vouched, strict=True)
            if is_backing(receipt) and claim in receipt["claim_fields"]
        }
        return "changed" if once_checked and self.core[claim] not in once_checked else "unchecked"


class Memory:
    """A write method returns the Lesson as it should become, or None for no change."""

    def __init__(self):
        self.lessons = {}
        self.operations = {}
        # By revision, the name of the token behind an agent's write.
        self.written_for = {}

    def copy_of(self, lesson_id, expected_revision=None):
        if lesson_id not in self.lessons:
            raise RefusedError("not_found")
        if expected_revision not in (None, self.lessons[lesson_id].revision):
            raise RefusedError("revision_conflict")
        return deepcopy(self.lessons[lesson_id])

    def store(self, lesson_id, lesson, revision):
        assert all(revision > each.revision for each in self.lessons.values())
        lesson.revision, lesson.first_revision = revision, lesson.first_revision or revision
        if lesson.core != self.lessons.get(lesson_id, lesson).core:
            lesson.awaiting_revision = []
        self.lessons[lesson_id] = lesson

    def replayed_revision(self, lesson_id, operation_id, request):
        if (lesson_id, operation_id) not in self.operations:
            return None
        earlier, revision = self.operations[lesson_id, operation_id]
        if earlier != request:
            raise RefusedError("operation_conflict")
        if revision < self.copy_of(lesson_id).first_revision:
            raise RefusedError("not_found")
        return revision

    def create(self, lesson_id, core, topics, evidence, receipt, log):
        if lesson_id in self.lessons:
            raise RefusedError("already_exists")
        lesson = Lesson(core, topics)
        lesson.add_evidence(evidence, log)
        # The contract gives no order to these two, so a draft with both faults may get either.
        faults = []
        if receipt:
            try:
                lesson.add_receipt(evidence["evidence_id"], receipt)
            except RefusedError as misquoted:
                faults += misquoted.args
                lesson.add_receipt(evidence["evidence_id"], receipt | {"quote": log})
        if core["confidence"] == "high" and set(CLAIMS) - lesson.backed(lesson.evidence):
            faults.append("insufficient_evidence")
        if faults:
            raise RefusedError(*faults)
        return lesson

    def link(self, source, relation, target):
        lesson = self.copy_of(source)
        if self.is_linked(source, relation, target):
            return None
        if source == target:
            raise RefusedError("invalid_request")
        self.copy_of(target)
        lesson.relations.append((relation, target))
        return lesson

    def attach(self, lesson_id, evidence, log):
        lesson = self.copy_of(lesson_id)
        if evidence["evidence_id"] in lesson.evidence:
            raise RefusedError("evidence_conflict")
        lesson.add_evidence(evidence, log)
        return lesson

    def verify(self, lesson_id, revision, evidence_id, evidence_digest, receipt):
        lesson = self.copy_of(lesson_id, revision)
        if evidence_id not in lesson.evidence:
            raise RefusedError("not_found")
        if evidence_digest != lesson.evidence_digest(evidence_id):
            raise RefusedError("evidence_conflict")
        lesson.awaiting_revision.append(len(lesson.receipts))
        lesson.add_receipt(evidence_id, receipt)
        return lesson

    def revise(self, lesson_id, revision, basis, changes):
        lesson = self.copy_of(lesson_id, revision)
        before = lesson.core | {"topics": lesson.topics}
        changed = {name for name in changes if changes[name] != before[name]}
        if not changed or set(basis) - lesson.evidence.keys():
            raise RefusedError("invalid_request")
        lesson.core |= changes
        lesson.topics = lesson.core.pop("topics", lesson.topics)
        confidence = lesson.core["confidence"]
        raised = confidence == "high" and "confidence" in changed
        needed = set(CLAIMS) if raised else set(CLAIMS) & changed
        if confidence != "low" and needed - lesson.backed(basis):
            raise RefusedError("insufficient_evidence")
        for number in lesson.awaiting_revision:
            if lesson.receipts[number]["evidence_id"] in basis:
                lesson.vouched[number] = dict(lesson.core)
        return lesson

    def is_linked(self, source, relation, target):
        mirrored = relation == "analogous_to" and (target, relation) in self.incoming_to(source)
        return mirrored or (relation, target) in self.lessons[source].relations

    def incoming_to(self, lesson_id):
        return {
            (source, relation)
            for source, lesson in self.lessons.items()
            for relation, target in lesson.relations
            if target == lesson_id
        }

    def related(self, lesson_id):
        outgoing = {(to, relation) for relation, to in self.lessons[lesson_id].relations}
        incoming = self.incoming_to(lesson_id)
        mutual = {link for link in incoming & outgoing if link[1] == "analogous_to"}
        return sorted(
            [(*link, "outgoing") for link in outgoing if link[0] in self.lessons]
            + [(*link, "incoming") for link in incoming - mutual]
        )

    def reached(self, lesson_id, relation):
        found, waiting = set(), {lesson_id}
        while waiting:
            links = (link for each in waiting for link in self.lessons[each].relations)
            waiting = {to for name, to in links if name == relation and to in self.lessons} - found
            found |= waiting
        return found

    def doubts_about(self, lesson_id):
        lesson = self.lessons[lesson_id]
        incoming = {relation for _, relation in self.incoming_to(lesson_id)}
        outcomes = {lesson.last_receipt(each).get("outcome") for each in lesson.evidence}
        disputed = "disputed" in map(lesson.state, CLAIMS)
        return {
            "superseded": "supersedes" in incoming,
            "contradicted": "contradicts" in incoming | outcomes or disputed,
        }

    def trust(self, lesson_id):
        """With both lists sorted."""
        lesson = self.lessons[lesson_id]
        claims = {claim: lesson.state(claim) for claim in CLAIMS}
        states = set(claims.values())
        doubted = {
            other
            for other in self.reached(lesson_id, "depends_on") - {lesson_id}
            if any(self.doubts_about(other).values())
        }
        applies = self.doubts_about(lesson_id) | {
            "unbacked": lesson.core["confidence"] == "high" and states != {"checked"},
            "changed_since_check": "changed" in states,
            "source_changed": any(
                lesson.current_outcome(each) and lesson.has_other_file(lesson.last_receipt(each))
                for each in lesson.evidence
            ),
            "rests_on_doubt": doubted,
            "supersedes_cycle": lesson_id in self.reached(lesson_id, "supersedes"),
        }
        opposed = {
            source
            for source, relation in self.incoming_to(lesson_id)
            if relation in ("supersedes", "contradicts")
        }
        warnings = sorted(name for name in applies if applies[name])
        return {"claims": claims, "warnings": warnings, "because": sorted(opposed | doubted)}

    def flags(self, lesson_id):
        return FLAGS.intersection(self.trust(lesson_id)["warnings"])
