"""The manual has one row for each thing that the product offers, and its links lead somewhere."""

import json
import re
from collections import Counter
from urllib.parse import unquote

import click
import pytest
from markdown_it import MarkdownIt

from s3rm.admin import cli
from s3rm.admin.backup import repository
from s3rm.bundle import ROOT

SOURCES = ("adapter/**/*.py", "*.php", "settings/*", "deploy/*", "compose.yaml", "scripts/*")
EXTENSION = json.loads((ROOT / "extension/extension.json").read_text())
MANUAL = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def in_sources(pattern):
    files = (file for source in SOURCES for file in ROOT.glob(source) if file.is_file())
    return {name for file in files for name in re.findall(pattern, file.read_text())}


def settings():
    # Written into the hand-over file, and read by nothing here.
    unread = {"S3RM_MCP_URL"}
    return in_sources(r"\bS3RM_[A-Z0-9_]*[A-Z0-9]\b") - unread | repository.SETTINGS


def wiki_settings():
    return in_sources(r"\$wgS3RM\w+") | {f"$wg{name}" for name in EXTENSION["config"]}


def commands(command=cli.main, name="s3rm"):
    if not isinstance(command, click.Group):
        return {name}
    members = {each: command.get_command(None, each) for each in command.list_commands(None)}
    return {leaf for each in members for leaf in commands(members[each], f"{name} {each}")}


def scripts():
    return {f"scripts/{file.name}" for file in ROOT.glob("scripts/*") if file.name != "lib.sh"}


def maintenance_scripts():
    return {file.stem for file in ROOT.glob("extension/maintenance/*.php")}


def routes():
    return {route["path"] for route in EXTENSION["RestRoutes"]}


def hooks():
    return {file.stem.removesuffix("Hook") for file in ROOT.glob("extension/src/Hooks/*Hook.php")}


def named_in_rows(page, pattern):
    """What starts a piece of code in the first cell of a row. A table's heading is not a row."""
    cells = re.findall(r"^\| (.*?) \|(?!.*\n\|-)", page.read_text(), re.MULTILINE)
    return [name for cell in cells for name in re.findall(f"`({pattern})", cell)]


@pytest.mark.parametrize(
    ("offered", "page", "pattern"),
    [
        (settings, "reference.md", r"S3RM_\w+"),
        (wiki_settings, "reference.md", r"\$wgS3RM\w+"),
        (commands, "reference.md", r"s3rm [a-z -]+"),
        (scripts, "reference.md", r"scripts/[\w.-]+"),
        (maintenance_scripts, "wiki-api.md", r"[a-z]+[A-Z]\w+"),
        (routes, "wiki-api.md", r"/s3rm/[^`]+"),
        (hooks, "wiki-api.md", r"S3RM[A-Z]\w+"),
    ],
)
def test_everything_has_one_row_and_every_row_exists(offered, page, pattern):
    assert offered()
    assert Counter(named_in_rows(ROOT / "docs" / page, pattern)) == Counter(offered())


def test_no_other_page_has_a_row_for_a_setting():
    assert [page.name for page in MANUAL if named_in_rows(page, r"S3RM_\w+")] == ["reference.md"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    html = MarkdownIt().render(page.read_text())
    for path, anchor in re.findall(r'(?:href|src)="(?!\w+:)([^"#]*)#?([^"]*)"', html):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or unquote(anchor) in anchors(target), f"{path}#{anchor}"
