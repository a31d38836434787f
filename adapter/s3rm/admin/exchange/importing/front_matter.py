"""The YAML or TOML block at the top of a Markdown note."""

import re
import tomllib
from contextlib import suppress
from datetime import date
from itertools import islice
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
_KEY = re.compile(r"""^(?!-\s)["']?([\w-][\w ./-]{0,99})["']?:(?=\s|$)""", re.MULTILINE)
_NOT_YAML = re.compile(r"^(?![ \t#]|-\s|-?$|[\]}])[^:\n]*+$", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6} +\S", re.MULTILINE)
_ITEM = re.compile(r"^[ \t]*- +", re.MULTILINE)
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
        keys = list(islice(_KEY.finditer(fm), limits.COLUMNS + 1))
        # YAML would take a heading between two rules for a comment.
        is_spaced = not fm.split("\n", 2)[1].strip()
        if _HEADING.search(fm) and (is_spaced or not any(key[1][0].islower() for key in keys)):
            return fm
        with suppress(yaml.YAMLError):
            return _loaded(fm)
        # "title: fork: slow" is not YAML, and people write it.
        start = fm[: keys[0].start()] if keys else ""
        if not keys or _NOT_YAML.search(fm) or re.search(r"^[ \t]*[^\s#]", start, re.MULTILINE):
            return fm
        ends = [*(key.start() for key in keys[1:]), len(fm)]
        return {key[1]: _value(fm[key.end() : end]) for key, end in zip(keys, ends, strict=True)}


def _loaded(source: str) -> Any:
    _check_shape(source)
    return yaml.load(source, _LOADER)


def _value(source: str) -> Any:
    """One key's value: what YAML makes of it, or else the text or the items as written."""
    with suppress(yaml.YAMLError):
        return _loaded(f"key:{source}")["key"]
    first, *items = _ITEM.split(re.sub(r"\n#.*", "", source))
    return [item.strip() for item in (first, *items) if item.strip()] if items else first.strip()


def split(text: str) -> tuple[Json, str]:
    """The front matter and the body. A lone rule, or two with prose between them, is body."""
    if handler := detect_format(text.lstrip(), [_Yaml(), _Toml()]):
        with suppress(ValueError):
            block, body = handler.split(text.lstrip())
            if isinstance(values := handler.load(block), dict | None):
                return values or {}, body
    return {}, text


def _check_shape(source: str) -> None:
    depth, anchors = 0, set()
    for event in yaml.parse(source, _LOADER):
        if not isinstance(event, yaml.AliasEvent):
            anchors.add(getattr(event, "anchor", None))
        elif event.anchor in anchors:
            raise RowError("Its front matter uses a YAML alias. Write the value out.")
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > limits.NESTING:
            raise limits.too_deep()
