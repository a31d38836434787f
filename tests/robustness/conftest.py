import pytest

from robustness.effort import done


def pytest_sessionfinish(session):
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["robustness"] = dict(done)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    """Adds up the counts of parallel workers."""
    done.update(getattr(node, "workeroutput", {}).get("robustness", {}))


def pytest_terminal_summary(terminalreporter):
    if done:
        counts = ", ".join(f"{count} {what}" for what, count in sorted(done.items()))
        terminalreporter.write_line(f"Robustness: {counts}")
