"""Reads a text file in the encoding that it seems to have, or in the one that was asked for."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chardet

from s3rm.admin.exchange.importing import limits
from s3rm.admin.exchange.importing.limits import FileError

UNREADABLE = "\ufffd"

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WITH_BYTE_ORDER_MARK = ("utf-8-sig", "utf-16", "utf-32")
_ENCODINGS = (*_WITH_BYTE_ORDER_MARK, "utf-8", "utf-16-le", "utf-16-be", "cp949", "cp1252")
# People say the standard's name and have Windows' larger set.
_SUPERSETS = {"euc_kr": "cp949", "iso8859-1": "cp1252", "ascii": "cp1252"}
_BEYOND_ASCII = re.compile(rb"(?:[\x80-\xff]+[A-Za-z]?)++")
# A few stray bytes are damage; more than this share means that the encoding is wrong.
_MOST_UNREADABLE = 0.02
_FEW = 5


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @classmethod
    def open(cls, path: Path, asked: str | None) -> "TextFile":
        found = chardet.detect(_sample(path), include_encodings=_ENCODINGS, compat_names=False)
        if asked and found["encoding"] not in _WITH_BYTE_ORDER_MARK:
            name = codecs.lookup(asked).name
            text = cls(path, _SUPERSETS.get(name, name))
        elif found["encoding"]:
            text = cls(path, found["encoding"])
        else:
            raise FileError("It is not a text file.")
        return text._unless_garbled() if asked else text._unless_damaged()

    @property
    def is_utf8(self) -> bool:
        return self.encoding.startswith("utf-8")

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

    def read(self, characters: int = -1) -> str:
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            return file.read(characters).lstrip("\ufeff").removesuffix("\x1a")

    def _chunks(self, errors: str) -> Iterator[str]:
        with self.path.open(encoding=self.encoding, errors=errors) as file:
            while chunk := file.read(limits.MEBIBYTE):
                yield chunk

    def _unless_damaged(self) -> "TextFile":
        try:
            for _ in self._chunks("strict"):
                pass
        except UnicodeError:
            number = next((n for n, line in enumerate(self.lines(), 1) if UNREADABLE in line), 1)
            raise FileError(
                f"Line {number} is not {self.encoding}, and the encoding cannot be told. "
                "Name it with --encoding, such as cp1252 (Western Windows), mac_roman, cp949 or "
                f"utf-8; bytes that still do not fit become {UNREADABLE} and are reported."
            ) from None
        return self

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


def _sample(path: Path) -> bytes:
    """The bytes that tell encodings apart: a mark, UTF-16's zeros, or else what is not ASCII.

    Given a whole file in English, the detector overlooks a Korean name in it.
    """
    with path.open("rb") as file:
        chunk = file.read(4096)
        if chunk.startswith(_BYTE_ORDER_MARKS) or chunk.count(0) > len(chunk) / 20:
            return chunk
        while chunk and chunk.isascii():
            chunk = file.read(limits.MEBIBYTE)
        chunk += file.read(limits.MEBIBYTE)
        whole_words = chunk.rpartition(b" ")[0] if file.read(1) else chunk
    return b"".join(b" " + word for word in _BEYOND_ASCII.findall(whole_words))
