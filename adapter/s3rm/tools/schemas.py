"""Parts of tool schemas.

Keywords under `x-unlisted` are checked but not published: every client pays for the tool list
in tokens, and some refuse a value themselves that the server would accept.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from s3rm.lesson_schema import DEFINITIONS, Json

MAX_PAGE = 20
_LARGEST_EXACT_INTEGER = 2**53 - 1

STRING: Json = {"type": "string"}
INTEGER: Json = {"type": "integer"}
NUMBER: Json = {"type": "number"}
BOOLEAN: Json = {"type": "boolean"}


def closed(required: Mapping[str, Json], optional: Mapping[str, Json] | None = None) -> Json:
    return {
        "type": "object",
        "properties": {**required, **(optional or {})},
        **({"required": list(required)} if required else {}),
        "additionalProperties": False,
    }


def array(items: Json, **keywords: Any) -> Json:
    return {"type": "array", "items": items, **keywords}


def choice(values: Iterable[str], **keywords: Any) -> Json:
    return {"type": "string", "enum": list(values), **keywords}


def nullable(*schemas: Json) -> Json:
    """One of the schemas, or null. For output only: unions in input break some clients."""
    return {"anyOf": [*schemas, {"type": "null"}]}


def pick(properties: Mapping[str, Json], names: Iterable[str]) -> dict[str, Json]:
    return {name: properties[name] for name in names}


def unlisted(schema: Json) -> Json:
    """Publishes the type alone."""
    return {"type": schema["type"], "x-unlisted": schema}


def page_size(default: int) -> Json:
    return {"type": "integer", "minimum": 1, "maximum": MAX_PAGE, "default": default}


def published(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    return {key: published(value) for key, value in node.items() if not key.startswith("x-")}


def enforced(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    merged = {**node, **node.get("x-unlisted", {})}
    return {key: enforced(value) for key, value in merged.items() if key != "x-unlisted"}


LESSON_ID: Json = {"type": "string", "x-lesson-id": True}
CURSOR: Json = {"type": "string", "x-cursor": True}
TIME = unlisted(DEFINITIONS["time"])
SHA256 = unlisted(DEFINITIONS["sha256"])
OPERATION_ID = unlisted(DEFINITIONS["operation_id"])
REVISION_ID = unlisted({"type": "integer", "minimum": 1, "maximum": _LARGEST_EXACT_INTEGER})
