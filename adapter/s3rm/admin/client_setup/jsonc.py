"""Edits JSON in place, so that the comments and layout that editors allow survive."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_BETWEEN = re.compile(r"[\s:,]*")
_DECODER = json.JSONDecoder()


def loads(text: str) -> Any:
    return json.loads(_strict(text))


def with_value(text: str, path: Sequence[str], value: object) -> str:
    """Sets a member, making the objects on the way. `text` must hold a valid object."""
    strict = _strict(text)
    first_indent = re.search(r'\n(\t| {1,4})"', text)
    unit = first_indent[1] if first_indent else "  "
    start, depth = strict.index("{"), 0
    while True:
        name, *deeper = path[depth:]
        members = {key: span for key, *span in _members(strict, start)}
        depth += 1
        if not (deeper and name in members and strict[members[name][0]] == "{"):
            break
        start = members[name][0]
    for key in reversed(deeper):
        value = {key: value}
    line = "\n" + unit * depth
    written = json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", line)
    if name in members:
        return text[: members[name][0]] + written + text[members[name][1] :]
    after = "," if members else "\n" + unit * (depth - 1)
    return f"{text[: start + 1]}{line}{json.dumps(name)}: {written}{after}{text[start + 1 :]}"


def _strict(text: str) -> str:
    """Standard JSON with every character at its old position."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    return text


def _members(strict: str, start: int) -> Iterator[tuple[str, int, int]]:
    """The name, and the start and end of the value, of each member of the object at `start`."""
    end = start + 1
    while strict[position := _skip(strict, end)] != "}":
        name, position = _DECODER.raw_decode(strict, position)
        position = _skip(strict, position)
        _, end = _DECODER.raw_decode(strict, position)
        yield name, position, end


def _skip(strict: str, position: int) -> int:
    between = _BETWEEN.match(strict, position)
    return between.end() if between else position
