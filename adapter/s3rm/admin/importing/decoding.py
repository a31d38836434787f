"""Finds a text file's encoding, or says that it cannot be told."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from s3rm.admin.importing import limits
from s3rm.admin.importing.limits import FileError

UNREADABLE = "\ufffd"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# People say the standard's name and have Windows' larger set.
_SUPERSETS = {"euc_kr": "cp949", "iso8859-1": "cp1252", "ascii": "cp1252"}
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
# A few stray bytes are damage; more than this share means that the encoding is wrong.
_MOST_UNREADABLE = 0.02
_FEW = 5


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @classmethod
    def open(cls, path: Path, asked: str | None) -> "TextFile":
        with path.open("rb") as file:
            start = file.read(4096)
        marked = next((name for mark, name in _MARKS if start.startswith(mark)), None)
        if asked:
            name = codecs.lookup(asked).name
            return cls(path, marked or _SUPERSETS.get(name, name))._unless_garbled()
        known = marked or _wide_encoding(start)
        text = cls(path, known or "utf-8")
        if (line := text._first_unreadable_line()) is None:
            return text
        korean = cls(path, "cp949")
        if not known and korean._first_unreadable_line() is None and korean._is_korean():
            return korean
        raise FileError(
            f"Line {line} is not {text.encoding.upper()}, and the encoding cannot be told. "
            "Name it with --encoding, such as cp1252 (Western Windows), mac_roman, cp949 or "
            f"utf-8; bytes that still do not fit become {UNREADABLE} and are reported."
        )

    def lines(self, errors: str = "replace") -> Iterator[str]:
        """With their own line ends, whether LF, CRLF or CR."""
        with self.path.open(encoding=self.encoding, errors=errors, newline="") as file:
            number = 0
            while line := file.readline(limits.RECORD_CHARACTERS + 1):
                number += 1
                if len(line) > limits.RECORD_CHARACTERS:
                    raise FileError(limits.too_long(f"Line {number}"))
                # Files joined with `cat` have a mark at each seam, and DOS ends one with Ctrl-Z.
                yield line.lstrip("\ufeff").removesuffix("\x1a")

    def read(self) -> str:
        return self.path.read_text(self.encoding, "replace").lstrip("\ufeff").removesuffix("\x1a")

    def _chunks(self, errors: str) -> Iterator[str]:
        with self.path.open(encoding=self.encoding, errors=errors) as file:
            while chunk := file.read(limits.MEBIBYTE):
                yield chunk

    def _first_unreadable_line(self) -> int | None:
        try:
            for _ in self._chunks("strict"):
                pass
        except UnicodeError:
            line = 1
            for chunk in self._chunks("replace"):
                before, found, _ = chunk.partition(UNREADABLE)
                line += before.count("\n")
                if found:
                    break
            return line
        return None

    def _is_korean(self) -> bool:
        """Western accents can be valid CP949 too, but come out as syllables that nobody uses."""
        sample = next(
            found for chunk in self._chunks("strict") if (found := _BEYOND_ASCII.findall(chunk))
        )
        common = [each for each in sample if len(each.encode("euc_kr", "ignore")) == 2]
        hangul = sum("가" <= each <= "힣" for each in common)
        return len(common) >= 0.95 * len(sample) and hangul >= 0.5 * len(sample)

    def _unless_garbled(self) -> "TextFile":
        unreadable = total = 0
        try:
            for chunk in self._chunks("replace"):
                unreadable, total = unreadable + chunk.count(UNREADABLE), total + len(chunk)
        except UnicodeError as error:
            raise FileError(f"It is not {self.encoding} ({error}). Check --encoding.") from None
        if unreadable > max(_FEW, _MOST_UNREADABLE * total):
            raise FileError(
                f"It is not {self.encoding}: {unreadable} characters cannot be read. "
                "Check --encoding."
            )
        return self


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 without a mark shows in where its zero bytes stand."""
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) < len(start) / 20 or not start:
        return None
    if min(even, odd) > max(even, odd) / 4:
        raise FileError("It is not a text file.")
    return "utf-16-le" if odd > even else "utf-16-be"
