"""Times `s3rm import` and `s3rm export` at two sizes, with their peak memory.

scripts/benchmark exchange_speed [--lessons N]
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import corpus
from support.stack import S3RM, Stack, clean_environment
from support.wiki import Agent

SINGLE_SAVES = 30
# A small process in between, because a child's peak memory starts at that of its parent.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def measure(stack, *args):
    """Seconds, CPU seconds, and the peak MiB of the command or its PHP process."""
    started = time.perf_counter()
    command = [sys.executable, "-c", METER, S3RM, *args, "--data", stack.data_dir]
    cpu, kibibytes = subprocess.check_output(command, env=clean_environment()).split()
    return time.perf_counter() - started, float(cpu), int(kibibytes) / 1024


def single_saves_a_second(stack):
    agent = Agent.of(stack)
    agent.create()
    started = time.perf_counter()
    for number in range(SINGLE_SAVES):
        agent.create(**corpus.core(number))
    return SINGLE_SAVES / (time.perf_counter() - started)


def write_notes(folder, numbers):
    folder.mkdir()
    for number in numbers:
        core = corpus.core(number)
        title, _ = core.pop("title"), core.pop("confidence")
        sections = "".join(f"## {name}\n\n{text}\n\n" for name, text in core.items())
        (folder / f"{number}.md").write_text(f"# {title}\n\n{sections}", encoding="utf-8")
    return folder


def run(folder, lessons):
    table = folder / "lessons.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*corpus.core(0), "url"])
        writer.writeheader()
        for number in range(lessons):
            writer.writerow({**corpus.core(number), "url": f"https://example.org/{number}"})
    stack = Stack(folder).start()
    try:
        baseline = single_saves_a_second(stack)
        figures = {"import": measure(stack, "import", table)}
        figures["import again"] = measure(stack, "import", table)
        for kind in ("jsonl", "ledger", "markdown", "csv", "bibtex"):
            figures[f"export {kind}"] = measure(
                stack, "export", "--format", kind, "--output", folder / kind
            )
        notes = write_notes(folder / "notes", range(lessons, 2 * lessons))
        figures["import notes"] = measure(stack, "import", notes)
        figures["notes again"] = measure(stack, "import", notes)
    finally:
        stack.stop()
    print(f"{lessons} Lessons; single signed saves: {baseline:.0f} a second")
    for name, (seconds, cpu, memory) in figures.items():
        rate = lessons / seconds
        print(
            f"  {name:16}{seconds:7.1f} s{cpu:7.1f} s CPU{rate:7.0f} a second"
            f"{rate / baseline:7.1f} x single saves{memory:6.0f} MiB"
        )
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, default=10_000)
    lessons, runs = parser.parse_args().lessons, []
    for size in (lessons // 10, lessons):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(run(Path(folder), size))
    small, large = runs
    print("Peak memory for ten times the Lessons:")
    for name in large:
        print(f"  {name:16}{large[name][2] / small[name][2]:5.2f} x")


if __name__ == "__main__":
    main()
