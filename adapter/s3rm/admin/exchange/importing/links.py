"""Turns other programs' links into relations, where one of the six means the same."""

from collections.abc import Iterable

from s3rm.admin.exchange.importing.columns import name_key
from s3rm.admin.exchange.importing.entries import Entry, Options
from s3rm.lesson_schema import FIELDS, RELATION, Json

RELATIONS: list[str] = RELATION["relation"]["enum"]

_MEANINGS = {
    name_key(label): relation
    for relation, labels in {
        "supports": "confirms",
        "contradicts": "refutes conflicts_with",
        "refines": "extends",
        "depends_on": "requires uses builds_on based_on derived_from",
        "supersedes": "replaces",
        "analogous_to": "similar_to relates_to related_to see_also",
    }.items()
    for label in (relation, *labels.split())
}


def meaning(label: str, options: Options) -> str | None:
    chosen = {name_key(name): relation for name, relation in options.relations.items()}
    return chosen.get(name_key(label)) or _MEANINGS.get(name_key(label))


def relate(entry: Entry, links: Iterable[tuple[str | None, Json | str | None, str]]) -> None:
    """Adds as many links as fit, each given as its relation, target ID and own wording."""
    found: dict[tuple[str, str], Json] = {}
    for relation, target, wording in links:
        if relation and target and target != entry.lesson["id"]:
            new = {"relation": relation, "to_lesson": target, "note": wording}
            found.setdefault((relation, str(target)), new)
    stored = entry.lesson.get("relations", [])
    room = FIELDS["relations"]["maxItems"] - len(stored)
    if len(found) > room:
        entry.notices.append(f"Only {room} of its {len(found)} links became relations.")
    entry.lesson["relations"] = [*stored, *list(found.values())[:room]]
