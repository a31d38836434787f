"""The YAML or TOML block at the top of a Markdown note."""

import re
import tomllib
from contextlib import suppress
from datetime import date
from typing import Any

import yaml
from frontmatter import detect_format
from frontmatter.default_handlers import BaseHandler

from s3rm.admin.exchange.importing import limits
from s3rm.admin.exchange.importing.limits import RowError
from s3rm.lesson_schema import Json

# The parser's work is quadratic in the parts of a dotted key.
_DEEP_KEY = re.compile(
    rf"^(?:[^.=#\n]*+\.){{{limits.NESTING}}}[^=\n]*+(?:=|(?<=\])$)", re.MULTILINE
)
_PAIR = re.compile(r"([\w -]+):(.*)")
# Leaves every value as text: a title "no" or "1.10" is no Boolean and no number.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Toml(BaseHandler):
    FM_BOUNDARY = re.compile(r"^\+\+\+[ \t]*$", re.MULTILINE)

    def load(self, fm: str) -> Json:
        if _DEEP_KEY.search(fm):
            raise limits.too_deep()
        try:
            values = tomllib.loads(fm)
        except tomllib.TOMLDecodeError as error:
            raise RowError(f"Its front matter is not valid TOML: {error}.") from None
        except RecursionError:
            raise limits.too_deep() from None
        return {key: str(each) if isinstance(each, date) else each for key, each in values.items()}


class _Yaml(BaseHandler):
    # Pandoc ends the block with dots.
    FM_BOUNDARY = re.compile(r"\A---[ \t]*$|(?<=\n)(?:---|\.\.\.)[ \t]*$", re.MULTILINE)

    def load(self, fm: str) -> Any:
        try:
            _check_shape(fm)
            return yaml.load(fm, _LOADER)
        except yaml.YAMLError as error:
            # "title: fork: slow" is not YAML, and people write it.
            pairs = [_PAIR.fullmatch(line) for line in fm.splitlines() if line.strip()]
            if all(pairs):
                return {pair[1].strip(): pair[2].strip() for pair in pairs if pair}
            mark = getattr(error, "problem_mark", None)
            where = f" in line {mark.line + 1}" if mark else ""
            raise RowError(f"Its front matter is not valid YAML{where}.") from None


def split(text: str) -> tuple[Json, str]:
    """The front matter and the body. A lone rule, or two with prose between them, is body."""
    if handler := detect_format(text.lstrip(), [_Yaml(), _Toml()]):
        with suppress(ValueError):
            block, body = handler.split(text.lstrip())
            if isinstance(values := handler.load(block), dict | None):
                return values or {}, body
    return {}, text


def _check_shape(source: str) -> None:
    depth = 0
    for event in yaml.parse(source, _LOADER):
        if isinstance(event, yaml.AliasEvent) and "&" in source:
            raise RowError("Its front matter uses a YAML alias. Write the value out.")
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > limits.NESTING:
            raise limits.too_deep()
