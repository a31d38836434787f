"""Compares reads in a private lab with the same reads in a public one."""

import asyncio
import tempfile
from contextlib import ExitStack
from pathlib import Path

import aiohttp
import click

from benchmarks import corpus
from benchmarks.harness import load
from benchmarks.speed.reads import REQUESTS
from benchmarks.speed.subject import Subject, medians
from support.lab import Lab, MariaDBServer
from support.stack import Stack


def tool_read(request):
    async def read(subject, number):
        tool, arguments = request(number)
        await subject.tool(tool, **arguments)

    return read


async def read_history(subject, number):
    await subject.tool("get_lesson", lesson_id=corpus.lesson_id(number), fields=["history"])


async def view_page(subject, number):
    query = {"title": f"Lesson:{corpus.lesson_id(number % 10)}"}
    async with subject.http.get(f"{subject.stack.wiki_url}/index.php", params=query) as reply:
        assert "s3rm-lesson" in await reply.text()


async def compare(stacks, size, rounds):
    reads = {name: tool_read(request) for name, request in REQUESTS.items()}
    reads |= {"`get_lesson` with `history`": read_history, "A member's page view": view_page}
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        subjects = [Subject(stack, size, http) for stack in stacks]
        for subject in subjects:
            await subject.log_in()
        print("| Read | Public, ms | Private, ms | Ratio |\n| --- | --- | --- | --- |")
        for name, read in reads.items():
            probes = {
                subject: lambda turn, s=subject, read=read: read(s, s.number(turn))
                for subject in subjects
            }
            public, private = (await medians(probes, rounds)).values()
            print(f"| {name} | {public:.2f} | {private:.2f} | {private / public:.2f} |", flush=True)


@click.command(help=__doc__)
@click.option("--size", default=1000, show_default=True, help="Lessons in each wiki.")
@click.option("--rounds", default=200, show_default=True, help="Samples of each read.")
@click.option("--mariadb", is_flag=True, help="Use the lab's topology.")
def main(size, rounds, mariadb):
    with ExitStack() as running:
        stacks, server = [], mariadb and MariaDBServer()
        if server:
            running.callback(server.stop)
        for private in ("false", "true"):
            folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
            setting = {"S3RM_PRIVATE": private}
            stacks.append(Lab(folder, server, **setting) if server else Stack(folder, **setting))
            running.callback(stacks[-1].stop)
            load(stacks[-1].start(), map(corpus.lesson, range(size)), render=False)
        stacks[-1].token = stacks[-1].run("token", "add", "member").strip()
        asyncio.run(compare(stacks, size, rounds))


main()
