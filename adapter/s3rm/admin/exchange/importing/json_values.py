"""JSON as files hold it: one value a line, an array, or indented values one after another."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from s3rm.admin.exchange.importing import limits
from s3rm.admin.exchange.importing.decoding import TextFile
from s3rm.admin.exchange.importing.entries import Refused
from s3rm.admin.exchange.importing.limits import FileError, RowError, quoted
from s3rm.lesson_schema import Json


@dataclass(frozen=True)
class Record:
    place: str
    values: Json


Records = Iterator[Record | Refused]


def _without_duplicates(pairs: list[tuple[str, Any]]) -> Json:
    values: Json = {}
    for name, value in pairs:
        if values.setdefault(name, value) != value:
            raise RowError(f"It has two values for {quoted(name)}.")
    return values


# Numbers stay as they were written: 1.10 is a version, and an ID may have many digits.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_duplicates,
    parse_float=str,
    parse_int=str,
    parse_constant=lambda word: None if word == "NaN" else word,
    strict=False,
)
# Comments, and the fence around text that was copied from a chat.
_REMARKS = ("#", "//", "```")
_SPACE = re.compile(r"\s*")


def parse(text: str) -> Any:
    try:
        return _within_depth(_DECODER.decode(text))
    except json.JSONDecodeError as error:
        raise RowError(f"It is not valid JSON: {error.msg}, column {error.colno}.") from None
    except RecursionError:
        raise limits.too_deep() from None


def records(text: TextFile) -> Records:
    start = text.read(4096).lstrip().partition("\n")[0].rstrip()
    if start == "{" or start.startswith(("[", '{"entities"')):
        return _document(text)
    return _lines(text)


def _lines(text: TextFile) -> Records:
    for number, line in enumerate(text.lines(), 1):
        if line.strip() and not line.lstrip().startswith(_REMARKS):
            place = f"{text.path}, line {number}"
            try:
                yield _record(place, parse(line.strip().removesuffix(",")))
            except RowError as error:
                yield Refused(place, str(error))


def _document(text: TextFile) -> Records:
    if text.path.stat().st_size > limits.DOCUMENT_BYTES:
        raise FileError(
            f"One JSON document may have at most {limits.DOCUMENT_BYTES // limits.MEBIBYTE} MiB. "
            "Write one record a line instead."
        )
    for number, value in enumerate(_items(text.read()), 1):
        yield _record(f"{text.path}, record {number}", value)


def _items(document: str) -> Iterator[Any]:
    offset = 0
    while (space := _SPACE.match(document, offset)) and space.end() < len(document):
        try:
            value, offset = _DECODER.raw_decode(document, space.end())
            _within_depth(value)
        except json.JSONDecodeError as error:
            raise FileError(f"Line {error.lineno} is not valid JSON: {error.msg}.") from None
        except RowError as error:
            raise FileError(str(error)) from None
        except RecursionError:
            raise FileError(str(limits.too_deep())) from None
        if isinstance(value, dict) and value.keys() == {"entities", "relations"}:
            # The memory server's graph as its read_graph tool gives it.
            yield from _typed(value["entities"], "entity")
            yield from _typed(value["relations"], "relation")
        else:
            yield from value if isinstance(value, list) else [value]


def _typed(items: Any, kind: str) -> list[Any]:
    listed = items if isinstance(items, list) else [items]
    return [{"type": kind, **item} if isinstance(item, dict) else item for item in listed]


def _record(place: str, value: Any) -> Record | Refused:
    if not isinstance(value, dict):
        return Refused(place, "It is not a JSON object.")
    if len(value) > limits.COLUMNS:
        return Refused(place, f"It has more than the limit of {limits.COLUMNS} keys.")
    return Record(place, value)


def _within_depth(value: Any) -> Any:
    level = [value]
    for _ in range(limits.NESTING + 1):
        holders = [each for each in level if isinstance(each, dict | list)]
        if not holders:
            return value
        level = [x for each in holders for x in (each.values() if isinstance(each, dict) else each)]
    raise limits.too_deep()
