"""A writer dies at each step of announcing its change, and no read is stale."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest
import requests

from robustness.effort import done, effort
from robustness.processes import kill
from s3rm.admin.system import probes
from support import mcp
from support.freshness import asks_before_reading, wait_until_it_stops_asking
from support.lab import Lab
from support.stack import S3RM, Process, Stack, clean_environment, free_ports, wait_for
from support.wiki import Wiki, short_page

# The hook at which the writer stands still, and whether it has announced and committed by then.
STEPS = {
    "RevisionRecordInserted": (False, False),
    "S3RMLessonChanging": (True, False),
    "PageSaveComplete": (True, True),
}
HALT_WHERE_THE_SUMMARY_SAYS = """<?php
if ( isset( $_POST['summary'] ) ) {
    $s3rmNotePid = static fn ( $name ) => file_put_contents( __DIR__ . "/$name", getmypid() );
    $s3rmNotePid( 'saving' );
    $wgHooks[$_POST['summary']][] = static fn () => $s3rmNotePid( 'halted' ) && sleep( 600 );
}
"""


class Subject:
    """One Lesson, edited by a person through one web server and read through the adapter."""

    def __init__(self, stack, wiki_url=None):
        self.stack, self.id = stack, mcp.word()
        Wiki.admin(stack).save(self.id, short_page())
        self.person = Wiki(wiki_url or stack.wiki_url)
        self.person.log_in(stack.admin_user, stack.admin_password)

    def title(self):
        reply = mcp.post_tool(self.stack.mcp_url, "get_lesson", {"lesson_id": self.id})
        return reply["lesson"]["title"]

    def assert_a_save_shows(self):
        self.person.save(self.id, short_page(title=(title := mcp.word())))
        assert self.title() == title, "a read went back in time"

    @contextmanager
    def dying_save(self, hook, *, when="halted"):
        """Yields the title that is being saved, and then kills the process that saves it."""
        title, note = mcp.word(), self.stack.data_dir / when
        note.unlink(missing_ok=True)
        wait_until_it_stops_asking(self.stack)
        with ThreadPoolExecutor(1) as pool:
            saving = pool.submit(self.person.save, self.id, short_page(title=title), summary=hook)
            pid = int(wait_for(lambda: note.exists() and note.read_text(), hook))
            try:
                yield title
            finally:
                # The first process of PHP's own server serves too, and takes the others with it.
                if os.getpgid(pid) == pid:
                    kill_the_web_server(self.stack)
                else:
                    os.kill(pid, signal.SIGKILL)
            with suppress(requests.RequestException):
                saving.result()
        done["injected faults"] += 1


def kill_the_web_server(stack):
    kill(stack.process, "router.php")
    wait_for(lambda: probes.answers(f"{stack.wiki_url}/api.php"), "the wiki")
    wait_for(lambda: probes.answers(stack.mcp_url.replace("/mcp", "/readyz")), "the adapter")


def marker_of(stack):
    return stack.data_dir / "run/last-change"


@contextmanager
def halting(stack):
    stack.data_dir.mkdir(exist_ok=True)
    (stack.data_dir / "LocalSettings.local.php").write_text(HALT_WHERE_THE_SUMMARY_SAYS)
    try:
        yield stack.start()
    finally:
        stack.stop()


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    with halting(Stack(tmp_path_factory.mktemp("stack"))) as stack:
        yield stack


@pytest.fixture(scope="module")
def lab(tmp_path_factory, mariadb):
    with halting(Lab(tmp_path_factory.mktemp("lab"), mariadb)) as stack:
        yield stack


@pytest.fixture(scope="module")
def second_server(lab, tmp_path_factory):
    """As on another machine, to which the status folder was copied."""
    folder, port = tmp_path_factory.mktemp("elsewhere"), free_ports()
    shutil.copy(marker_of(lab), folder)
    command = [S3RM, "serve", "wiki", "--data", lab.data_dir, "--port", port]
    env = clean_environment(S3RM_JOB_STATUS_FILE=folder / "jobs.json")
    with Process(command, env, folder / "wiki.log") as process:
        process.wait_until(lambda: probes.listens("127.0.0.1", port))
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}", marker=folder / "last-change")


@pytest.mark.parametrize("topology", ["embedded", "lab"])
@pytest.mark.parametrize("_round", range(effort(1, 10)))
def test_a_writer_dies_at_each_step(request, topology, _round):
    stack = request.getfixturevalue(topology)
    lesson = Subject(stack)
    for hook, (is_announced, is_committed) in STEPS.items():
        before, marker = lesson.title(), marker_of(stack).read_text()
        with lesson.dying_save(hook) as title:
            assert (marker_of(stack).read_text() != marker) == is_announced, hook
            assert lesson.title() == (title if is_committed else before), hook
        assert lesson.title() == (title if is_committed else before), hook
        if _round == 0:
            # With no further save, this takes the job runner's repair.
            wait_until_it_stops_asking(stack)
        lesson.assert_a_save_shows()
    if topology == "embedded":
        # PHP's own server replaces no worker.
        kill_the_web_server(stack)


@pytest.mark.parametrize("_round", range(effort(1, 10)))
def test_a_server_that_cannot_reach_the_marker_withdraws_it(lab, second_server, _round):
    lesson = Subject(lab, second_server.url)
    before, copy = lesson.title(), second_server.marker.read_text()
    with lesson.dying_save("S3RMLessonChanging", when="saving"):
        # It writes its own copy just before it starts to wait.
        wait_for(lambda: second_server.marker.read_text() != copy, "the withdrawal to begin")
    assert lesson.title() == before
    with lesson.dying_save("S3RMLessonChanging"):
        pass
    assert lesson.title() == before
    with lesson.dying_save("PageSaveComplete") as title:
        assert lesson.title() == title, "a read went back in time"

    for _ in range(3):
        assert asks_before_reading(lab)
        lesson.assert_a_save_shows()
    kill(lab.processes["jobs"], "runJobLoop")
    wait_until_it_stops_asking(lab)
    lesson.assert_a_save_shows()
    kill(lab.processes["jobs"], "runJobLoop")


def test_a_copied_or_lost_marker_is_not_believed(embedded, tmp_path):
    lesson = Subject(embedded)
    for name in ("last-change", "jobs.json"):
        shutil.copy(embedded.data_dir / "run" / name, tmp_path)
    with embedded.adapter(S3RM_JOB_STATUS_FILE=tmp_path / "jobs.json") as elsewhere:
        assert all(asks_before_reading(elsewhere) for _ in range(5))

    wait_until_it_stops_asking(embedded)
    marker_of(embedded).unlink()
    lesson.assert_a_save_shows()
    assert asks_before_reading(embedded)
    kill(embedded.process, "runJobLoop")
    wait_until_it_stops_asking(embedded)
    lesson.assert_a_save_shows()
