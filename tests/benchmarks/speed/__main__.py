"""Measures the tools against the wiki's own floor and against peers, and prints Markdown."""

import asyncio
import sys
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import click

from benchmarks import corpus
from benchmarks.harness import load
from benchmarks.speed import peers, reads, writes
from benchmarks.speed.plot import plot
from benchmarks.speed.subject import Subject
from support.lab import Lab, MariaDBServer
from support.stack import Stack
from support.wiki import Wiki

# The rate limit would measure itself.
UNTHROTTLED = {"S3RM_MCP_WRITE_RATE_PER_MINUTE": 60000}


def table(header, rows):
    def cell(value):
        return f"{value:,.{2 if value < 10 else 1}f}" if isinstance(value, float) else str(value)

    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(cell, row)) + " |")
    print(flush=True)


async def report_reads(subjects, rounds):
    times = await reads.latencies(subjects, rounds)
    sizes = [subject.size for subject in subjects]
    table(
        ["Read", *(f"ms at {size:,}" for size in sizes), "Times the floor", "Growth"],
        [
            [
                name,
                *(times[name, size] for size in sizes),
                times[name, sizes[-1]] / times[reads.FLOOR, sizes[-1]],
                times[name, sizes[-1]] / times[name, sizes[0]],
            ]
            for name in [reads.FLOOR, *reads.REQUESTS]
        ],
    )


async def measure_the_rest(subject, person, rounds):
    seconds, mebibytes = reads.cold_start(subject.stack)
    pages, gets = await reads.throughput(subject)
    figures = {
        "Adapter ready, s": seconds,
        "Adapter's peak memory, MiB": mebibytes,
        "Wiki calls a read": await reads.calls_per_read(subject),
        "32 readers: wiki pages a second": pages,
        "32 readers: `get_lesson` a second": gets,
        "32 readers: ratio": gets / pages,
    }
    await person.log_in()
    times, figures["Wiki calls a write"] = await writes.latencies(subject, person, rounds)
    figures |= {f"{name}, ms": milliseconds for name, milliseconds in times.items()}
    for name, plain in {
        "create": "plain create",
        "revise": "plain edit",
        "attach": "plain edit",
    }.items():
        figures[f"{name} / {plain}"] = times[name] / times[plain]
    short, long = await writes.history_cost(subject, rounds // 2)
    return figures | {"revise after 500 / after 5 revisions": long / short}


async def run(stacks, scratch, rounds, with_peers, peer_python):
    async with AsyncExitStack() as clients:

        async def connect(size, jar):
            http = await clients.enter_async_context(aiohttp.ClientSession(cookie_jar=jar))
            return Subject(stacks[size], size, http)

        subjects = [await connect(size, aiohttp.DummyCookieJar()) for size in stacks]
        await report_reads(subjects, rounds)

        columns = []
        for subject in subjects:
            person = await connect(subject.size, aiohttp.CookieJar(unsafe=True))
            columns.append(await measure_the_rest(subject, person, rounds // 4))
        header = ["Measure", *(f"{size:,} Lessons" for size in stacks)]
        table(header, [[name, *(column[name] for column in columns)] for name in columns[0]])

        if with_peers:
            compared = {
                each.size: await peers.compare(each, scratch / "peers", peer_python, rounds // 5)
                for each in subjects
            }
            report_peers(compared, scratch / "peers.svg")


def report_peers(compared, picture):
    measures = ["get", "search", "write"]
    table(
        ["Product", "Records", *(f"{measure}, ms" for measure in measures)],
        [
            [product, f"{size:,}", *(times.get((product, measure), "") for measure in measures)]
            for size, times in compared.items()
            for product in dict.fromkeys(product for product, _ in times)
        ],
    )
    picture.write_text(plot(compared))


@click.command(help=__doc__)
@click.argument("scratch", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--size", "sizes", multiple=True, default=[1000, 10_000], help="Lessons; repeatable.")
@click.option("--rounds", default=200, show_default=True, help="Samples of each read.")
@click.option("--peers", "with_peers", is_flag=True, help="Install peers in SCRATCH and compare.")
@click.option("--peer-python", help="A Python 3.12 or later, for basic-memory.")
@click.option("--load-only", is_flag=True, help="Fill the wikis in SCRATCH for a later run.")
@click.option("--no-render", is_flag=True, help="Drop the jobs that render the loaded pages.")
@click.option("--mariadb", is_flag=True, help="Use the lab's MariaDB, php-fpm and Caddy.")
def main(scratch, sizes, rounds, with_peers, peer_python, load_only, no_render, mariadb):
    with ExitStack() as running:
        server = MariaDBServer() if mariadb else None
        if server:
            running.callback(server.stop)
        stacks = {}
        for size in sorted(sizes):
            print(f"Loading {size:,} Lessons.", file=sys.stderr)
            if server:
                folder = running.enter_context(TemporaryDirectory())
                stacks[size] = Lab(folder, server, **UNTHROTTLED)
            else:
                (folder := scratch / f"sqlite-{size}").mkdir(parents=True, exist_ok=True)
                stacks[size] = Stack(folder, **UNTHROTTLED)
            running.callback(stacks[size].stop)
            loaded = Wiki(stacks[size].start().wiki_url).record(corpus.lesson_id(size - 1))
            numbers = () if loaded else range(size)
            load(stacks[size], map(corpus.lesson, numbers), render=not no_render)
        if not load_only:
            asyncio.run(run(stacks, scratch, rounds, with_peers, peer_python))


main()
