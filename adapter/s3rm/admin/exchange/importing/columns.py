"""Tells from the names of columns, keys or headings which field each one fills."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from s3rm.admin.exchange.importing.entries import Reading
from s3rm.admin.exchange.importing.limits import quoted

LESSON = "reusable_lesson"
OTHERS_GO_TO = "evidence"
LONGEST_NAME = 200
_COMPARED_CHARACTERS = 500

# Beside the field's own name, best first. The documentation's table is tested against this.
NAMES = {
    "title": "제목, 메모 제목, subject, name",
    "reusable_lesson": "다음에 기억할 것, lesson, lessons, lesson learned, lessons learned, "
    "what to remember, takeaway, 교훈, 배운 점",
    "confidence": "신뢰도",
    "question": "궁금했던 점, what we wanted to know, 질문",
    "attempt": "what we tried, 해 본 것, 시도한 것, 시도한 방법, 시도, method, approach, 방법",
    "context": "당시 조건, conditions at the time, conditions, background, setup, 조건, 배경, 맥락",
    "observation": "실제 결과, observations, what happened, result, results, 결과, 관찰",
    "interpretation": "가능한 원인, likely cause, cause, root cause, 원인, 해석",
    "applicability": "언제 맞는지, when it holds, 적용 범위, 적용 조건",
    "evidence": "관련 자료, about the sources, 근거",
    "id": "lesson id, 메모 ID, 아이디",
    "author": "작성자, authors, created by, 저자",
    "created_at": "created, date created, date, lesson date, 작성 시각, 작성일, "
    "작성 일시, 작성일자, 날짜",
    "updated_at": "updated, modified, last modified, 수정 시각, 수정일, 수정 일시",
    "citation": "출처, source, sources, reference, references, 참고 문헌",
    "url": "link, source url, 링크",
}
# What an export holds beyond those. They go by their own names alone.
STORED = ("citations", "verifications", "relations", "record_origin", "reviewer", "review_state")
DERIVED = ("content_digest", "revision_id", "page_url", "trust", "revision_basis")
FIELDS = (*NAMES, *STORED)


def name_key(name: str) -> str:
    """The same for every case, spacing and punctuation of a name."""
    return _key(name[:_COMPARED_CHARACTERS])


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


_RANKED = {
    name_key(name): (field, rank)
    for field in FIELDS
    for rank, name in enumerate([field, *filter(None, NAMES.get(field, "").split(", "))])
}


def field_named(name: str) -> tuple[str, int] | None:
    """The field and how well the name fits it. "Title (제목)" fits by either part."""
    if len(name) > LONGEST_NAME:
        return None
    if whole := _RANKED.get(name_key(name)):
        return whole
    parts = re.fullmatch(r"([^(\[/\n]+)[(\[/\n]([^)\]]*)[)\]]?\W*", name.strip())
    first = parts and _RANKED.get(name_key(parts[1]))
    return (first[0], first[1] + len(_RANKED)) if first else None


@dataclass(frozen=True)
class Columns:
    names: Sequence[str]
    fields: dict[str, list[int]]
    others: list[int]
    # Whether these are the columns of this program's own export.
    exported: bool

    @classmethod
    def of(cls, names: Sequence[str], reading: Reading) -> "Columns":
        options, keys = reading.options, [name_key(name) for name in names]

        def named(wanted: Sequence[str]) -> list[int]:
            found = [
                (name, i) for name in wanted for i, key in enumerate(keys) if key == name_key(name)
            ]
            reading.columns_met.update(name for name, _ in found)
            return [index for _, index in found]

        fields = {field: at for field, wanted in options.mapped.items() if (at := named(wanted))}
        exported = DERIVED[0] in names
        taken = {index for indexes in fields.values() for index in indexes}
        taken.update(named(options.ignored))
        taken.update(index for index, name in enumerate(names) if exported and name in DERIVED)
        # Elsewhere it stays text, on which the IDs of earlier imports rest.
        if exported and "topics" in names and names.index("topics") not in taken:
            fields["topics"] = [names.index("topics")]
            taken.update(fields["topics"])
        fitting = [(fit, index) for index, name in enumerate(names) if (fit := field_named(name))]
        for (field, _), index in sorted(fitting):
            if field not in fields and index not in taken:
                fields[field] = [index]
                taken.add(index)
        others = [index for index in range(len(names)) if index not in taken]
        return cls(names, fields, others, exported)

    def describe(self) -> str:
        lines = [
            f"  {field} <- {', '.join(quoted(self.names[index]) for index in self.fields[field])}"
            for field in FIELDS
            if field in self.fields
        ]
        if others := [quoted(self.names[index]) for index in self.others if self.names[index]]:
            lines.append(f"  added to {OTHERS_GO_TO} (see --map, --ignore): {', '.join(others)}")
        return "\n".join(lines)
