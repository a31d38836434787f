"""Turns the values of a file into text."""

import json
import re
from html.parser import HTMLParser
from typing import Any

from s3rm.unicode import composed

_ABSENT = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "없음"}  # noqa: RUF001
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BLOCKS = {"br", "p", "div", "li", "tr", "ul", "ol", "table", "pre", "center", "blockquote"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "font", "code", "sub", "sup", "img"}
_INLINE |= {"td", "th", "thead", "tbody", "hr", "small", "big"}
# For each of these, Python's parser would search to the end of the text.
_NEVER_CLOSED = re.compile(r"<(?!(?:[^<>]*+<){0,20}+[^<>]*+>)")


def as_text(value: Any, separator: str = "\n") -> str:
    """Near enough to the wiki's normalisation that lengths and seeds can rely on it."""
    if value is None:
        return ""
    if isinstance(value, list):
        return separator.join(filter(None, (as_text(item, ", ") for item in value)))
    text = value if isinstance(value, str) else _as_json(value)
    text = re.sub("[\ud800-\udfff]", "\ufffd", re.sub("\r\r?\n|\r", "\n", text))
    return composed("NFC", _CONTROLS.sub("", text)).strip()


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)


def folded(text: str) -> str:
    """The same for texts that differ only in case or in their white space."""
    return " ".join(text.casefold().split())


def one_line(text: str) -> str:
    return " ".join(filter(None, (line.strip() for line in text.split("\n"))))


def unless_placeholder(text: str) -> str:
    """What people and programs write in a cell that has no value reads as empty."""
    return "" if text.casefold() in _ABSENT else text


def labelled(pairs: list[tuple[str, Any]]) -> str:
    """One "Name: value" to a line, for what has no field of its own."""
    texts = [(as_text(name), as_text(value, ", ")) for name, value in pairs]
    return "\n".join(f"{name}: {text}" if name else text for name, text in texts if text)


def without_html(text: str) -> str:
    reader = _HtmlText()
    reader.feed(_NEVER_CLOSED.sub("&lt;", text))
    reader.close()
    lines = (line.rstrip() for line in "".join(reader.parts).split("\n"))
    return as_text(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)))


class _HtmlText(HTMLParser):
    """Keeps the addresses of links and images, and whatever only looks like a tag."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag in _BLOCKS:
            self.parts.append("\n- " if tag == "li" else "\n")
        elif tag == "a":
            self._link = attributes.get("href") or ""
        elif tag == "img":
            self.parts.append(f"[image: {attributes.get('src') or ''}]")
        elif tag not in _INLINE:
            self.parts.append(self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._link:
            self.parts.append(f" ({self._link})")
            self._link = ""
        elif tag in ("td", "th"):
            self.parts.append("\t")
        elif tag in _BLOCKS - {"br", "li"}:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)
