"""Cuts a pasted error, log or long description into lines, and leaves out the noise."""

import re
from collections import Counter
from typing import NamedTuple

from s3rm.retrieval.analysis import normalise

IN_TROUBLE, _ORDINARY, _ROUTINE = 1.0, 0.75, 0.3
_LONGEST_LINE = 400
_MOST_LINES = 600
_MOST_CHARACTERS = 40_000
_REPEATS_OF_PROGRESS = 3

_LINE = re.compile(rf"\S(?:.{{0,{_LONGEST_LINE}}}(?!\S)|\S{{{_LONGEST_LINE}}})")
_DRAWING = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|[\u2500-\u259f]+")
_FIGURES = b"0123456789 .#=>-"
_TROUBLE = re.compile(
    r"error|exception|fail|fatal|panic|abort|(?<!de)fault|killed|denied|refused|timed? ?out|cannot"
    r"|can't|could ?n.t|unable|invalid|not found|no such|out of|too many|no space|exceed|corrupt"
    r"|warn|no \w+ found|assert|dead|hung|\bstall|\boom|\bnan\b|\bbug\b"
    r"|오류|에러|실패|예외|않|없|멈|죽"
)
_FRAME = re.compile(r'at [\w.$/<>]+ ?\(|File ".*", line \d|#\d+ |\.\.\. \d+ more|Traceback \(')
_NOISE = re.compile(
    r"""(?<![\w.]) (?:
        \d{2,4}[-/]\d\d[-/]\d\d T? (?:\d\d:\d\d\S*)?  | \d\d?:\d\d(?::\d\d)?[\d.,:+Z]*   # times
      | \d{1,3}(?:\.\d{1,3}){3}(?::\d+)? | 0x[\da-fA-F]{6,}                             # addresses
      | [\da-f]{8}-[\da-f-]{27} | \d{6,}
      | (?:INFO|DEBUG|WARN|WARNING|TRACE)\b
    )
    | (?<![\w.@~:/\\-]) (?:\w+:/|[A-Z]:)? (?:[\w.@~:-]*+[/\\]){2,}+                     # folders
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"[^\W\d_]{2,}")


class Line(NamedTuple):
    text: str
    weight: float
    place: int


def distinct_lines(paste: str) -> list[Line]:
    """Each kind of line once, without times, addresses and folders, weighed by what it reports."""
    raw = _LINE.findall(_DRAWING.sub("", paste).replace("\r", "\n"))
    shapes = [line.encode(errors="replace").translate(None, _FIGURES) for line in raw]
    repeats, examples = Counter(shapes), dict(zip(shapes, raw, strict=True))
    lines = [
        Line(text, _weight(text, repeats[shape]), place)
        for place, (shape, text) in enumerate(examples.items())
    ]
    # A cause tends to open a log and the outcome to end it.
    lines.sort(key=lambda line: (-line.weight, min(line.place, len(examples) - line.place)))
    cleaned: list[Line] = []
    characters = 0
    for line in lines:
        characters += len(line.text)
        if characters > _MOST_CHARACTERS or len(cleaned) == _MOST_LINES:
            break
        text = " ".join(_NOISE.sub(" ", normalise(line.text)[: 2 * _LONGEST_LINE]).split())
        if _WORD.search(text):
            cleaned.append(line._replace(text=text))
    return cleaned


def _weight(line: str, repeats: int) -> float:
    if _FRAME.match(line):
        return _ROUTINE
    if _TROUBLE.search(line.lower()):
        return IN_TROUBLE
    return _ROUTINE if repeats >= _REPEATS_OF_PROGRESS else _ORDINARY
