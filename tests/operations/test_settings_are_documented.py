import re
from collections import Counter

from s3rm import bundle
from s3rm.admin.backup import repository

SOURCES = ("adapter/**/*.py", "*.php", "settings/*", "deploy/*", "compose.yaml", "scripts/*")


def text_of(*patterns):
    files = (file for pattern in patterns for file in bundle.ROOT.glob(pattern))
    return "\n".join(file.read_text() for file in files if file.is_file())


def test_every_setting_has_one_row_and_every_row_a_setting():
    read = set(re.findall(r"\bS3RM_[A-Z0-9_]*[A-Z0-9]\b", text_of(*SOURCES))) | repository.SETTINGS
    # Written into the hand-over file, and read by nothing here.
    read.discard("S3RM_MCP_URL")
    # A table's heading is not a row.
    rows = Counter(
        re.findall(r"^\| `(S3RM_\w+)` \|(?!.*\n\|-)", text_of("docs/*.md"), re.MULTILINE)
    )
    assert {name: rows[name] for name in read if rows[name] != 1} == {}
    assert set(rows) <= read
