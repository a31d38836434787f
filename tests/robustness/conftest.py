from robustness.effort import done


def pytest_terminal_summary(terminalreporter):
    if done:
        counts = ", ".join(f"{count} {what}" for what, count in sorted(done.items()))
        terminalreporter.write_line(f"Robustness: {counts}")
