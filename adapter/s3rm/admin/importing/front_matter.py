"""The YAML or TOML block at the top of a Markdown note."""

import re
import tomllib
from datetime import date
from typing import Any

import yaml

from s3rm.admin.importing import limits
from s3rm.admin.importing.limits import RowError
from s3rm.lesson_schema import Json

_BLOCK = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
# The parser's work is quadratic in the parts of a dotted key.
_DEEP_KEY = re.compile(
    rf"^(?:[^.=#\n]*+\.){{{limits.NESTING}}}[^=\n]*+(?:=|(?<=\])$)", re.MULTILINE
)
_PAIR = re.compile(r"([\w -]+):(.*)")
# Leaves every value as text: a title "no" or "1.10" is no Boolean and no number.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def split(text: str) -> tuple[Json, str]:
    """The front matter and the body."""
    block = _BLOCK.match(text)
    if not block:
        return {}, text
    values = _toml(block[2]) if block[1] == "+++" else _yaml(block[2])
    if values is None or isinstance(values, dict):
        return values or {}, text[block.end() :]
    # Two rules with prose between them.
    return {}, text


def _toml(source: str) -> Json:
    if _DEEP_KEY.search(source):
        raise limits.too_deep()
    try:
        values = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        raise RowError(f"Its front matter is not valid TOML: {error}.") from None
    except RecursionError:
        raise limits.too_deep() from None
    return {key: str(value) if isinstance(value, date) else value for key, value in values.items()}


def _yaml(source: str) -> Any:
    try:
        _check_shape(source)
        return yaml.load(source, _LOADER)
    except yaml.YAMLError as error:
        # "title: fork: slow" is not YAML, and people write it.
        pairs = [_PAIR.fullmatch(line) for line in source.splitlines() if line.strip()]
        if all(pairs):
            return {pair[1].strip(): pair[2].strip() for pair in pairs if pair}
        mark = getattr(error, "problem_mark", None)
        where = f" in line {mark.line + 2}" if mark else ""
        raise RowError(f"Its front matter is not valid YAML{where}.") from None


def _check_shape(source: str) -> None:
    depth = 0
    for event in yaml.parse(source, _LOADER):
        if isinstance(event, yaml.AliasEvent) and "&" in source:
            raise RowError("Its front matter uses a YAML alias. Write the value out.")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.NESTING:
            raise limits.too_deep()
