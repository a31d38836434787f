"""What the manual promises, written again without the product's code or schema."""

import hashlib
import json
from copy import deepcopy
from dataclasses import dataclass, field

CLAIMS = ["observation", "interpretation", "reusable_lesson"]
CORE = [
    *CLAIMS,
    *("title", "question", "attempt", "context", "applicability", "evidence", "confidence"),
]
EVIDENCE_MEMBERS = ["evidence_id", "citation", "kind", "verification_basis", "url", "note"]


class RefusedError(Exception):
    """Its argument is the error code."""


def digest(values, members):
    covered = {name: values.get(name, "") for name in members}
    text = json.dumps(covered, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


@dataclass
class Lesson:
    core: dict
    evidence: dict = field(default_factory=dict)
    receipts: list = field(default_factory=list)
    relations: list = field(default_factory=list)
    revision: int = 0
    # Tells a Lesson from an earlier, deleted one of the same ID.
    first_revision: int = 0

    def evidence_digest(self, evidence_id):
        return digest(self.evidence[evidence_id], EVIDENCE_MEMBERS)

    def last_receipt(self, evidence_id):
        return next((r for r in reversed(self.receipts) if r["evidence_id"] == evidence_id), {})

    def verdict(self, evidence_id):
        receipt = self.last_receipt(evidence_id)
        current = receipt.get("evidence_digest") == self.evidence_digest(evidence_id)
        return receipt["outcome"] if current else "unverified"

    def backed(self, evidence_ids):
        return {
            claim
            for each in evidence_ids
            if self.verdict(each) == "supports"
            and self.last_receipt(each)["verification_basis"] in ("full_text", "official_abstract")
            for claim in self.last_receipt(each)["claim_fields"]
        }

    def add_receipt(self, evidence_id, receipt):
        stamp = {"evidence_id": evidence_id, "evidence_digest": self.evidence_digest(evidence_id)}
        self.receipts.append(receipt | stamp)


class Memory:
    """A write method returns the Lesson as it should become, or None for no change."""

    def __init__(self):
        self.lessons = {}
        self.operations = {}

    def copy_of(self, lesson_id, expected_revision=None):
        if lesson_id not in self.lessons:
            raise RefusedError("not_found")
        if expected_revision not in (None, self.lessons[lesson_id].revision):
            raise RefusedError("revision_conflict")
        return deepcopy(self.lessons[lesson_id])

    def store(self, lesson_id, lesson, revision):
        assert all(revision > each.revision for each in self.lessons.values())
        lesson.revision, lesson.first_revision = revision, lesson.first_revision or revision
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

    def create(self, lesson_id, core, evidence, receipt):
        if lesson_id in self.lessons:
            raise RefusedError("already_exists")
        lesson = Lesson(core, {evidence["evidence_id"]: evidence})
        if receipt:
            lesson.add_receipt(evidence["evidence_id"], receipt)
        if core["confidence"] == "high" and set(CLAIMS) - lesson.backed(lesson.evidence):
            raise RefusedError("insufficient_evidence")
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

    def attach(self, lesson_id, evidence):
        lesson = self.copy_of(lesson_id)
        if evidence["evidence_id"] in lesson.evidence:
            raise RefusedError("evidence_conflict")
        lesson.evidence[evidence["evidence_id"]] = evidence
        return lesson

    def verify(self, lesson_id, revision, evidence_id, evidence_digest, receipt):
        lesson = self.copy_of(lesson_id, revision)
        if evidence_id not in lesson.evidence:
            raise RefusedError("not_found")
        if evidence_digest != lesson.evidence_digest(evidence_id):
            raise RefusedError("evidence_conflict")
        lesson.add_receipt(evidence_id, receipt)
        return lesson

    def revise(self, lesson_id, revision, basis, changes):
        lesson = self.copy_of(lesson_id, revision)
        changed = {name for name in changes if changes[name] != lesson.core[name]}
        if not changed or set(basis) - lesson.evidence.keys():
            raise RefusedError("invalid_request")
        lesson.core |= changes
        confidence = lesson.core["confidence"]
        raised = confidence == "high" and "confidence" in changed
        needed = set(CLAIMS) if raised else set(CLAIMS) & changed
        if confidence != "low" and needed - lesson.backed(basis):
            raise RefusedError("insufficient_evidence")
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

    def flags(self, lesson_id):
        lesson = self.lessons[lesson_id]
        incoming = {relation for _, relation in self.incoming_to(lesson_id)}
        outcomes = {lesson.last_receipt(each).get("outcome") for each in lesson.evidence}
        applies = {
            "superseded": "supersedes" in incoming,
            "contradicted": "contradicts" in incoming | outcomes,
            "unbacked": lesson.core["confidence"] == "high"
            and set(CLAIMS) - lesson.backed(lesson.evidence),
        }
        return {flag for flag in applies if applies[flag]}
