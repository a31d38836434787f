"""Compares reads with an earlier release's, also along a chain of dependencies and a cycle."""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import aiohttp
import click

from benchmarks import corpus
from benchmarks.speed.reads import REQUESTS
from benchmarks.speed.subject import Subject, medians
from support.stack import S3RM, Stack, clean_environment

# Each is a run of --chain Lessons, in this order.
REGIONS = {"chain": "rests_on_doubt", "cycle": "supersedes_cycle", "plain": None}


def lesson(number, chain):
    """Lesson 0 is superseded, and the first region depends on it. The second is a ring."""
    links = []
    if 0 < number < chain:
        links = [("depends_on", number - 1)]
    elif chain <= number < 2 * chain:
        links = [(name, chain + (number + 1) % chain) for name in ("depends_on", "supersedes")]
    elif number == 2 * chain:
        links = [("supersedes", 0)]
    made = corpus.lesson(number)
    made["relations"] += [{"relation": r, "to_lesson": corpus.lesson_id(n)} for r, n in links]
    return made


def load(program, stack, lessons):
    """With that release's own command, and without the jobs that would render the pages."""

    def maintenance(*args, stdin=""):
        command = [program, "maintenance", "--data", stack.data_dir, *args]
        options = {"env": clean_environment(), "text": True, "check": True}
        return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, **options).stdout

    reports = maintenance("importLessons", stdin="".join(f"{json.dumps(x)}\n" for x in lessons))
    assert {json.loads(line)["status"] for line in reports.splitlines()} <= {"created", "exists"}
    maintenance("manageJobs", "--type=s3rmFinishImport", "--action=delete")
    while int(maintenance("showJobs")):
        time.sleep(2)


async def compare(stacks, chain, rounds):
    def probe(subject, request, region, **options):
        async def read(turn):
            tool, arguments = request(region * chain + subject.number(turn))
            result = await subject.tool(tool, **arguments, **options)
            assert result.get("items") or result.get("lesson"), (arguments, result)

        return read

    async with aiohttp.ClientSession() as http:
        before, now = (Subject(stack, chain, http) for stack in stacks)
        print("| Read | Among | Before, ms | Now, ms | Ratio | Ratio with `trust` |")
        print("| --- | --- | --- | --- | --- | --- |")
        with_trust = ["title", "reusable_lesson", "confidence", "citations", "trust"]
        for region, (place, warning) in enumerate(REGIONS.items()):
            last = corpus.lesson_id((region + 1) * chain - 1)
            told = await now.tool("get_lesson", lesson_id=last, fields=["trust"])
            warnings = told["lesson"]["trust"]["warnings"]
            assert warning in warnings if warning else not warnings, told
            for name, request in REQUESTS.items():
                probes = {
                    "before": probe(before, request, region),
                    "now": probe(now, request, region),
                    "trust": probe(now, request, region, fields=with_trust),
                }
                old, new, trusting = (await medians(probes, rounds)).values()
                figures = " | ".join(f"{x:.2f}" for x in (old, new, new / old, trusting / old))
                print(f"| {name} | {place} | {figures} |", flush=True)


@click.command(help=__doc__)
@click.argument("scratch", type=click.Path(path_type=Path, resolve_path=True))
@click.argument("earlier_s3rm", type=click.Path(exists=True, dir_okay=False, resolve_path=True))
@click.option("--size", default=10_000, show_default=True, help="Lessons in each wiki.")
@click.option("--chain", default=1000, show_default=True, help="Lessons in the chain and cycle.")
@click.option("--rounds", default=200, show_default=True, help="Samples of each read.")
def main(scratch, earlier_s3rm, size, chain, rounds):
    if size < len(REGIONS) * chain:
        raise click.UsageError(f"--size must be at least {len(REGIONS)} times --chain.")
    with ExitStack() as running:
        stacks = []
        for name, program in {"before": earlier_s3rm, "now": S3RM}.items():
            (folder := scratch / f"{name}-{size}-{chain}").mkdir(parents=True, exist_ok=True)
            stacks.append(stack := Stack(folder, program=(program, "up")))
            running.callback(stack.stop)
            began = time.perf_counter()
            load(program, stack.start(), (lesson(number, chain) for number in range(size)))
            print(f"Loaded {name} in {time.perf_counter() - began:.0f} s.", file=sys.stderr)
        asyncio.run(compare(stacks, chain, rounds))


main()
