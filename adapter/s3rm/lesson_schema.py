"""The one definition of a Lesson, as the adapter needs it."""

import json
from typing import Any

from s3rm.bundle import ROOT

Json = dict[str, Any]

_DOCUMENT: Json = json.loads((ROOT / "schema" / "lesson.schema.json").read_bytes())


def _resolved(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _resolved(_DOCUMENT["$defs"][node["$ref"].rpartition("/")[2]])
    return {key: _resolved(value) for key, value in node.items()}


FIELDS: dict[str, Json] = _resolved(_DOCUMENT["properties"])
DEFINITIONS: dict[str, Json] = _resolved(_DOCUMENT["$defs"])
EVIDENCE: dict[str, Json] = DEFINITIONS["evidence"]["properties"]
VERIFICATION: dict[str, Json] = DEFINITIONS["verification"]["properties"]
RELATION: dict[str, Json] = DEFINITIONS["relation"]["properties"]

CORE_FIELDS: list[str] = _DOCUMENT["x-core-fields"]
FLAGS: list[str] = _DOCUMENT["x-flags"]
FLAG_ON_TARGET: dict[str, str] = _DOCUMENT["x-flag-on-target"]
SYMMETRIC_RELATIONS: list[str] = _DOCUMENT["x-symmetric-relations"]
