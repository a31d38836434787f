"""Processes die, the session expires and the disk fills while agents keep writing."""

import errno
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from robustness.effort import done, effort
from robustness.outcomes import assert_whole, insist, send
from robustness.processes import kill
from support import mcp
from support.stack import Stack, wait_for
from support.wiki import Wiki

WRITERS = 4


class Writers:
    """Each creates a Lesson, adds to it and revises it, over and over, retrying as told."""

    def __init__(self, stack):
        self.stack = stack
        self.acknowledged = []
        self.stopping = threading.Event()

    def write(self, tool, arguments):
        reply = insist(self.stack, tool, arguments)
        self.acknowledged.append((reply["lesson_id"], reply["applied_revision_id"]))
        done["writes around crashes"] += 1
        return reply

    def work(self):
        while not self.stopping.is_set():
            lesson_id = self.write("create_lesson_draft", {"draft": mcp.draft()})["lesson_id"]
            evidence = mcp.evidence(operation_id=mcp.word())
            written = self.write("attach_evidence", {"lesson_id": lesson_id, "evidence": evidence})
            self.write("revise_lesson", {"revision": mcp.revision(written, title=mcp.word())})

    def make_progress(self):
        goal = len(self.acknowledged) + WRITERS + 1
        wait_for(lambda: len(self.acknowledged) >= goal or self.failed(), "more writes")

    def failed(self):
        return any(job.done() and job.result() for job in self.jobs)


@contextmanager
def while_writing(stack):
    """Afterwards, the revisions in the wiki are exactly those that were acknowledged."""
    writers = Writers(stack)
    with ThreadPoolExecutor(WRITERS) as pool:
        writers.jobs = [pool.submit(writers.work) for _ in range(WRITERS)]
        try:
            writers.make_progress()
            yield writers
        finally:
            writers.stopping.set()
        for job in writers.jobs:
            job.result()
    wiki = Wiki(stack.wiki_url)
    stored = [(each, rev["revid"]) for each in wiki.changes()[1] for rev in wiki.history(each)]
    assert sorted(stored) == sorted(writers.acknowledged)
    assert_whole(stack)


def test_killed_processes_and_expired_sessions_lose_nothing(new_stack):
    stack = new_stack()
    faults = [
        lambda: kill(stack.process, "s3rm.server"),
        lambda: kill(stack.process, "router.php"),
        lambda: kill(stack.process, "runJobLoop"),
        lambda: stack.maintenance("invalidateUserSessions", "-u", stack.agent_user, check=True),
    ]
    with while_writing(stack) as writers:
        for fault in faults * effort(1, 6):
            fault()
            done["injected faults"] += 1
            writers.make_progress()


# The hook at which the wiki is killed, and whether the file is on disk and the write committed.
STEPS_OF_KEEPING = {
    "MultiContentSave": (False, False),
    "RevisionRecordInserted": (False, False),
    "APIAfterExecute": (True, False),
    "FileUpload": (True, True),
}
HALT_AT_HOOK = """<?php
if ( ( $_POST['action'] ?? '' ) === 's3rm-write' && is_file( __DIR__ . '/halt' ) ) {
    $wgHooks[file_get_contents( __DIR__ . '/halt' )][] = static function () {
        unlink( __DIR__ . '/halt' );
        sleep( 600 );
    };
}
"""


def test_a_create_that_is_killed_at_any_step_leaves_one_lesson_and_one_file(new_stack):
    stack = new_stack(started=False)
    stack.data_dir.mkdir()
    (stack.data_dir / "LocalSettings.local.php").write_text(HALT_AT_HOOK)
    wiki, halt = Wiki(stack.start().wiki_url), stack.data_dir / "halt"
    for hook, (is_on_disk, is_committed) in STEPS_OF_KEEPING.items():
        name, log = mcp.word(), f"start\r\nkilled at {hook}\n"
        piece = mcp.evidence(source_text=log, source_name=f"{name}.log")
        piece["verification"] = mcp.receipt(source_sha256=None, quote=hook)
        arguments = {"draft": mcp.draft(lesson_id=None, title=name, initial_evidence=piece)}
        halt.write_text(hook)
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(send, stack, "create_lesson_draft", arguments)
            wait_for(lambda: not halt.exists(), hook)
            kill(stack.process, "router.php")
            assert first.result() is None
        assert any(stack.data_dir.glob(f"uploads/**/*{name}*")) == is_on_disk, hook
        done["injected faults"] += 1

        reply = insist(stack, "create_lesson_draft", arguments)
        assert reply["status"] == ("replayed" if is_committed else "applied"), hook
        [record] = [each for each in wiki.changes()[1].values() if name in each["id"]]
        assert record["trust"]["claims"] == dict.fromkeys(mcp.CLAIM_FIELDS, "checked")
        assert len(wiki.history(record["id"])) == 1
        [file] = stack.data_dir.glob(f"uploads/**/*{name}*")
        served = wiki.http.get(record["lesson"]["citations"][0]["url"]).content
        assert file.read_bytes() == served == log.encode()
    assert_whole(stack)


def test_a_killed_database_loses_nothing(new_lab, mariadb):
    with while_writing(new_lab()) as writers:
        for _ in range(effort(1, 5)):
            mariadb.process.stop(signal.SIGKILL)
            mariadb.start()
            done["injected faults"] += 1
            writers.make_progress()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Mounting a small file system needs root.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(path):
    with path.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(4096))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise


def test_a_deferred_update_that_fills_the_disk_does_not_loop_for_ever(stack):
    """The next test brings this about only now and then."""
    script = """
        $db = MediaWiki\\MediaWikiServices::getInstance()->getConnectionProvider()
            ->getPrimaryDatabase();
        $db->query( 'CREATE TEMPORARY TABLE filler (bytes)' );
        $db->query( 'PRAGMA temp.max_page_count = 1' );
        try {
            DeferredUpdates::addCallableUpdate( static function () use ( $db ) {
                $db->update( 'page', [ 'page_random' => 0.5 ], [ 'page_id' => 1 ] );
                $db->query( "INSERT INTO filler VALUES ('" . str_repeat( 'x', 9000 ) . "')" );
            } );
        } catch ( Exception $error ) {
            MWExceptionHandler::rollbackPrimaryChangesAndLog( $error );
        }
    """
    errors = stack.maintenance("eval", stdin=" ".join(script.split())).stderr
    assert "disk is full" in errors
    assert "Maximum execution time" in errors


def test_a_full_disk_loses_nothing(small_disk, tmp_path):
    stack = Stack(small_disk)
    stack.log = tmp_path / "up.log"
    try:
        with while_writing(stack.start()) as writers:
            bulky = {"draft": mcp.draft(**dict.fromkeys(mcp.CLAIM_FIELDS, "가" * 8000))}
            # Files that shrink give space back, so fill again until a write is turned down.
            while fill(small_disk / mcp.word()) or (
                reply := send(stack, "create_lesson_draft", bulky)
            ):
                writers.acknowledged.append((reply["lesson_id"], reply["applied_revision_id"]))
                bulky["draft"] |= {"lesson_id": mcp.word()}
            done["injected faults"] += 1
            for filler in small_disk.glob("*q"):
                filler.unlink()
            writers.write("create_lesson_draft", bulky)
            writers.make_progress()
    finally:
        stack.stop()
