"""The headings and the code of a note."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

_BLOCKS = ["code", "fence", "heading", "lheading", "hr", "list", "blockquote"]
_PARSER = MarkdownIt("zero").enable(_BLOCKS).disable("inline")
# The parser holds far more for a line than its text, so later lines count as plain text.
_PARSED_LINES = 50_000
_LONGEST_HEADING = 301
# What shows other notes or files, or only divides: queries, headings, embeds and local links.
_BORROWED = re.compile(
    r"^```(?:dataview|dataviewjs|base|query|tasks)\n[^`]*+```|^ {0,3}#{1,6}[ \t].*|^.*\n=+$"
    r"|\[\[[^\[\]\n]*+\]\]|!\[[^\[\]\n]*+\]\([^()\n]*+\)|\[[^\[\]\n]*+\]\([^():\n]*+\)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Heading:
    lines: range
    level: int
    text: str


@dataclass(frozen=True)
class Outline:
    lines: list[str]
    # By first line. One in a list or a quote does not divide the note, and is not here.
    headings: dict[int, Heading]
    code: set[int]

    @classmethod
    def of(cls, text: str) -> "Outline":
        outline = cls(text.split("\n"), {}, set())
        tokens = _PARSER.parse("\n".join(outline.lines[:_PARSED_LINES]))
        for token, following in pairwise([*tokens, None]):
            lines = range(*token.map) if token and token.map else range(0)
            if token and token.type in ("fence", "code_block"):
                outline.code.update(lines)
            elif token and following and token.type == "heading_open" and token.level == 0:
                words = following.content
                # A paragraph above a rule is a heading to Markdown, but not to its author.
                is_prose = token.markup == "-" and (len(lines) > 2 or re.search(r"\.$|: ", words))
                if 0 < len(words) <= _LONGEST_HEADING and not is_prose:
                    outline.headings[lines.start] = Heading(lines, int(token.tag[1]), words)
        return outline

    def prose(self) -> Iterator[tuple[int, str, str]]:
        """Each line that is neither code, a heading nor blank: its number, heading and text."""
        above = Heading(range(0), 0, "")
        for number, line in enumerate(self.lines[:_PARSED_LINES]):
            above = self.headings.get(number, above)
            if line.strip() and number not in self.code and number not in above.lines:
                yield number, above.text, line


def has_own_text(text: str) -> bool:
    return bool(re.search(r"[^\W_]", _BORROWED.sub("", text)))
