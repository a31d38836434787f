"""Kills one of the services that an `s3rm` process supervises."""

import os
import signal
from pathlib import Path

from support.stack import wait_for


def service_of(supervisor, word):
    """The child whose command has the word. It leads a process group."""
    pid = supervisor.pid
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        try:
            if word in Path(f"/proc/{child}/cmdline").read_text():
                return int(child)
        except OSError:
            continue
    return None


def kill(supervisor, word):
    victim = wait_for(lambda: service_of(supervisor, word), word)
    os.killpg(victim, signal.SIGKILL)
    wait_for(lambda: service_of(supervisor, word) not in (None, victim), f"a new {word}")
