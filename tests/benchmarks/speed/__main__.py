"""Measures the tools against the wiki's own floor and against peers, and prints Markdown."""

import asyncio
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import click

from benchmarks import corpus
from benchmarks.harness import finish_jobs, load
from benchmarks.speed import extensions, peers, reads, writes
from benchmarks.speed.plot import plot
from benchmarks.speed.subject import Subject
from s3rm.admin.backup.tasks import migrate
from support.lab import Lab, MariaDBServer
from support.stack import Stack
from support.wiki import Wiki

# The rate limit would measure itself.
UNTHROTTLED = {"S3RM_MCP_WRITE_RATE_PER_MINUTE": 60000}
PARTS = ("ping", "reads", "peers", "writes", "extensions")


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


async def report_pings(subjects, rounds):
    rows = []
    for subject in subjects:
        times = await reads.beside_a_ping(subject, rounds)
        rows += [[name, f"{subject.size:,}", ms, ms / times["ping"]] for name, ms in times.items()]
    table(["Call", "Lessons", "ms", "Times a ping"], rows)


async def report_the_rest(subjects, rounds):
    columns = []
    for subject in subjects:
        async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
            person = Subject(subject.stack, subject.size, http)
            columns.append(await measure_the_rest(subject, person, rounds))
    header = ["Measure", *(f"{subject.size:,} Lessons" for subject in subjects)]
    table(header, [[name, *(column[name] for column in columns)] for name in columns[0]])


def report_peers(compared, picture):
    measures = ["ping", "get", "search", "write"]
    table(
        ["Product", "Records", *(f"{measure}, ms" for measure in measures)],
        [
            [product, f"{size:,}", *(times.get((product, measure), "") for measure in measures)]
            for size, times in compared.items()
            for product in dict.fromkeys(product for product, _ in times)
        ],
    )
    rival, ours = peers.UNIVERSAL_RESEARCH, (peers.OURS, peers.OURS_BY_HANDSHAKE)
    table(
        [f"Beside {rival}", "Read", "Times as long", "ms longer", "ms longer for a ping"],
        [
            [
                product,
                read,
                times[product, read] / times[rival, read],
                times[product, read] - times[rival, read],
                times[peers.OURS_BY_HANDSHAKE, "ping"] - times[rival, "ping"],
            ]
            for times in compared.values()
            if (rival, "get") in times
            for product in ours
            for read in ("get", "search")
        ],
    )
    picture.write_text(plot(compared))


def light_client():
    return aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())


async def run(stacks, parts, scratch, rounds, peer_python):
    async with light_client() as http:
        subjects = [Subject(stack, size, http) for size, stack in stacks.items()]
        if "ping" in parts:
            await report_pings(subjects, rounds * 5)
        if "reads" in parts:
            await report_reads(subjects, rounds)
        if "peers" in parts:
            compared = {
                each.size: await peers.compare(each, scratch / "peers", peer_python, rounds // 5)
                for each in subjects
            }
            report_peers(compared, scratch / "peers.svg")
        if "writes" in parts:
            await report_the_rest(subjects, rounds // 4)


async def report_extensions(plain, extended):
    async with light_client() as http:
        rows = await extensions.compare(Subject(plain, 0, http), Subject(extended, 0, http))
    table(["Creates", "", "ms without", "ms with both", "Ratio", "Jobs done within, s"], rows)


def kept_wiki(scratch, size, running, *, render):
    """The embedded default, filled on the first run."""
    print(f"Loading {size:,} Lessons.", file=sys.stderr)
    (folder := scratch / f"sqlite-{size}").mkdir(parents=True, exist_ok=True)
    stack = Stack(folder, **UNTHROTTLED)
    running.callback(stack.stop)
    loaded = Wiki(stack.start().wiki_url).record(corpus.lesson_id(size - 1))
    load(stack, map(corpus.lesson, () if loaded else range(size)), render=render)
    return stack


def new_wiki(server, running, source=None, **settings):
    """Empty, or on MariaDB a copy of an embedded one, which is quicker than filling it."""
    folder, settings = running.enter_context(TemporaryDirectory()), UNTHROTTLED | settings
    stack = Lab(folder, server, **settings) if server else Stack(folder, **settings)
    running.callback(stack.stop)
    if source:
        source.stop()
        migrate(source.installation, stack.installation, replace=False)
        stack.token = source.token
    finish_jobs(stack.start())
    return stack


@click.command(help=__doc__)
@click.argument("scratch", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--size", "sizes", multiple=True, default=[1000, 10_000], help="Lessons; repeatable.")
@click.option("--rounds", default=200, show_default=True, help="Samples of each read.")
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="A part; repeatable.")
@click.option("--peers", "with_peers", is_flag=True, help="Install peers in SCRATCH and compare.")
@click.option("--peer-python", help="A Python 3.12 or later, for basic-memory.")
@click.option("--load-only", is_flag=True, help="Fill the wikis in SCRATCH for a later run.")
@click.option("--no-render", is_flag=True, help="Drop the jobs that render the loaded pages.")
@click.option("--mariadb", is_flag=True, help="Use the lab's MariaDB, php-fpm and Caddy.")
def main(scratch, sizes, rounds, only, with_peers, peer_python, load_only, no_render, mariadb):
    parts = set(only or {*PARTS} - {"peers"}) | ({"peers"} if with_peers else set())
    has_extensions = bool(os.environ.get("S3RM_EXTENSIONS_DIR"))
    database = "MariaDB" if mariadb else "SQLite"
    print(f"{database}, {'with' if has_extensions else 'without'} the optional extensions\n")
    with ExitStack() as outer:
        server = MariaDBServer() if mariadb else None
        if server:
            outer.callback(server.stop)
        if parts != {"extensions"}:
            with ExitStack() as running:
                stacks = {}
                for size in sorted(sizes):
                    kept = kept_wiki(scratch, size, running, render=not no_render)
                    stacks[size] = new_wiki(server, running, kept) if server else kept
                if load_only:
                    return
                asyncio.run(run(stacks, parts, scratch, rounds, peer_python))
        if "extensions" in parts and has_extensions:
            # Every wiki would inherit it.
            both = {"S3RM_EXTENSIONS_DIR": os.environ.pop("S3RM_EXTENSIONS_DIR")}
            asyncio.run(report_extensions(new_wiki(server, outer), new_wiki(server, outer, **both)))
        elif "extensions" in parts:
            print("Skipped the extensions' cost: S3RM_EXTENSIONS_DIR is not set.", file=sys.stderr)


main()
