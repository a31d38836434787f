"""A damaged file is read, or refused with a reason. It never crashes the importer."""

import io
import resource
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robustness.effort import effort
from support.exchange import SAMPLES, Read

PIECES = [
    *(b'"', b",", b";", b"\t", b"\r", b"\n", b"\0", b"\xff\xfe", b"\xef\xbb\xbf", b"\xb0\xa1"),
    *(b"[", b"{", b"}", b"null", b"1e999", b"\\ud800", b"---\n", b": ", b"&a ", b"*a", b"!!"),
    *(b"[[", b"]]", b"# ", b"<", b"9999-99-99", b"[" * 5000, b"9" * 5000),
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 4000), st.integers(0, 12), st.sampled_from(PIECES) | st.binary(max_size=4)
    ),
    min_size=1,
    max_size=4,
)
FUZZ = settings(max_examples=effort(150, 3000), derandomize=True, database=None, deadline=None)
MOST_CPU_SECONDS, MOST_GROWTH_KIB = 20, 200 * 1024


def damaged(data, edits):
    for start, length, piece in edits:
        start %= len(data) + 1
        data = data[:start] + piece + data[start + length :]
    return data


def read_within_caps(path, data):
    """The caps catch a runaway; they count this process's own work, not time on the clock."""
    path.write_bytes(data)
    before = resource.getrusage(resource.RUSAGE_SELF)
    Read(path)
    after = resource.getrusage(resource.RUSAGE_SELF)
    assert after.ru_utime - before.ru_utime < MOST_CPU_SECONDS
    assert after.ru_maxrss - before.ru_maxrss < MOST_GROWTH_KIB


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


@pytest.mark.parametrize(
    "sample",
    [
        "lessons.csv",
        "lessons.jsonl",
        "memory.jsonl",
        "notes/fork.md",
        "ledger/data/events/daily/2026-03-02/events.jsonl",
    ],
)
@FUZZ
@given(edits=EDITS)
def test_text_files(folder, sample, edits):
    original = SAMPLES / sample
    read_within_caps(folder / original.name, damaged(original.read_bytes(), edits))


@pytest.fixture(scope="module")
def workbook_parts():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["title", "reusable_lesson", "created_at"])
    book.active.append(["대역폭", "Measure first.", 46000])
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@FUZZ
@given(part=st.integers(-1, 9), edits=EDITS)
def test_workbooks(folder, workbook_parts, part, edits):
    """Part -1 is the archive itself."""
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for index, (name, data) in enumerate(workbook_parts.items()):
            archive.writestr(zipfile.ZipInfo(name), damaged(data, edits) if index == part else data)
    read_within_caps(folder / "book.xlsx", damaged(saved.getvalue(), edits if part < 0 else []))
