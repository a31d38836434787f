"""Other agent memories with the same records, through the official client like ours."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks import corpus
from benchmarks.speed.subject import medians
from support import mcp

OURS = "S3 Research Memory"
# The protocol that the peers are called by, and the last that has a ping.
OURS_BY_HANDSHAKE = f"{OURS}, handshake"
SERVER_MEMORY = "server-memory"
UNIVERSAL_RESEARCH = "universal-research-mcp"
# Loading more into the two that index files takes too long to be worth it.
_FILE_PEERS_SIZE = 1000


@dataclass
class Peer:
    name: str
    command: list
    # From the measure's name to a function of a Lesson's number that gives a tool and arguments.
    calls: dict
    env: dict = field(default_factory=dict)


def _run(*command, env=None):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, env=env)


def _pip_install(scratch, python, package):
    folder = scratch / package
    if not (folder / "installed").exists():
        _run(python, "-m", "venv", folder)
        _run(folder / "bin/pip", "install", "--quiet", package)
        (folder / "installed").touch()
    return folder / "bin"


def _markdown(number):
    fields = corpus.core(number)
    return f"# {fields.pop('title')}\n\n" + "\n\n".join(fields.values()) + "\n"


def _write_notes(folder, size):
    """Says whether they are new, and so need indexing."""
    if (folder / f"{corpus.lesson_id(size - 1)}.md").exists():
        return False
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(size):
        (folder / f"{corpus.lesson_id(number)}.md").write_text(_markdown(number))
    return True


def server_memory(scratch, size):
    def entity(number, name):
        return {
            "name": name,
            "entityType": "lesson",
            "observations": [*corpus.core(number).values()],
        }

    command = [scratch / "node_modules/.bin/mcp-server-memory"]
    if not command[0].exists():
        _run("npm", "install", "--prefix", scratch, "@modelcontextprotocol/server-memory@2026.8.31")
    store = scratch / f"memory-{size}.jsonl"
    records = ({"type": "entity", **entity(n, corpus.lesson_id(n))} for n in range(size))
    store.write_text("\n".join(json.dumps(record, ensure_ascii=False) for record in records))
    calls = {
        "search": lambda n: ("search_nodes", {"query": corpus.rare_word(n)}),
        "get": lambda n: ("open_nodes", {"names": [corpus.lesson_id(n)]}),
        "write": lambda n: ("create_entities", {"entities": [entity(size + n, mcp.word())]}),
    }
    return Peer(SERVER_MEMORY, command, calls, {"MEMORY_FILE_PATH": str(store)})


def basic_memory(scratch, size, python):
    program = _pip_install(scratch, python, "basic-memory==0.24.1") / "basic-memory"
    env = {
        "BASIC_MEMORY_HOME": str(scratch / "notes"),
        "BASIC_MEMORY_CONFIG_DIR": str(scratch / "config"),
        "BASIC_MEMORY_NO_PROMOS": "1",
        "BASIC_MEMORY_AUTO_UPDATE": "false",
        "BASIC_MEMORY_FORCE_LOCAL": "true",
        "BASIC_MEMORY_SEMANTIC_SEARCH_ENABLED": "false",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
    }
    if _write_notes(scratch / "notes", size):
        _run(program, "reindex", "--search", env=os.environ | env)
    calls = {
        "search": lambda n: ("search_notes", {"query": corpus.rare_word(n), "search_type": "text"}),
        "get": lambda n: ("read_note", {"identifier": f"{corpus.lesson_id(n)}.md"}),
        "write": lambda n: (
            "write_note",
            {"title": mcp.word(), "content": _markdown(size + n), "directory": "new"},
        ),
    }
    return Peer("basic-memory", [program, "mcp"], calls, env)


def universal_research(scratch, size):
    program = _pip_install(scratch, sys.executable, "universal-research-mcp==0.10.1")
    program, root = program / "universal-research", scratch / "research"
    if _write_notes(root, size):
        _run(program, "quickstart", root, "--yes")
    calls = {
        "search": lambda n: ("memory_search_candidates", {"query": corpus.rare_word(n)}),
        "get": lambda n: (
            "memory_fetch_evidence",
            {"path": f"{corpus.lesson_id(n)}.md", "start_line": 1, "end_line": 19},
        ),
    }
    command = [program, "serve", "--root", root, "--no-auto-index"]
    return Peer(UNIVERSAL_RESEARCH, command, calls)


def _available(scratch, size, python):
    if shutil.which("npm"):
        yield server_memory(scratch, size)
    else:
        print("Skipped server-memory: npm is not installed.", file=sys.stderr)
    if size <= _FILE_PEERS_SIZE:
        yield universal_research(scratch, size)
        if python:
            yield basic_memory(scratch, size, python)
        else:
            print("Skipped basic-memory: it needs --peer-python 3.12.", file=sys.stderr)


async def compare(subject, scratch, python, rounds):
    """Milliseconds by product and measure."""

    def probe(client, measure, request):
        async def call(turn):
            number = subject.number(turn)
            result = await client.call_tool(*request(number))
            text = str(result.structured_content or result.content)
            assert not result.is_error, text
            # A quick empty answer must not count.
            assert measure == "write" or corpus.rare_word(number) in text or f"{number:06}" in text

        return call

    def ping(client):
        async def call(_):
            await client.session.send_ping()

        return call

    ours = {
        "search": lambda n: ("search_lessons", {"query": corpus.rare_word(n)}),
        "get": lambda n: ("get_lesson", {"lesson_id": corpus.lesson_id(n)}),
        "write": lambda n: (
            "create_lesson_draft",
            {"draft": mcp.draft(**corpus.core(subject.size + n))},
        ),
    }
    scratch.mkdir(parents=True, exist_ok=True)
    peers = list(_available(scratch, subject.size, python))
    async with AsyncExitStack() as running:
        stack = subject.stack
        agent = await running.enter_async_context(mcp.connect(stack.mcp_url, stack.token))
        older = await running.enter_async_context(
            mcp.connect(stack.mcp_url, stack.token, mode="legacy")
        )
        reads = {measure: ours[measure] for measure in ("search", "get")}
        clients = {OURS: (agent.client, ours), OURS_BY_HANDSHAKE: (older.client, reads)}
        log = running.enter_context((scratch / "peers.log").open("w"))
        for peer in peers:
            program, *arguments = map(str, peer.command)
            server = StdioServerParameters(command=program, args=arguments, env=peer.env)
            client = Client(stdio_client(server, errlog=log), mode="legacy")
            clients[peer.name] = await running.enter_async_context(client), peer.calls

        times = {}
        # Writes go last, as they leave work in the background.
        for measures in (("search", "get"), ("write",)):
            probes = {
                (name, measure): probe(client, measure, request)
                for name, (client, calls) in clients.items()
                for measure, request in calls.items()
                if measure in measures
            }
            if "get" in measures:
                probes |= {
                    (name, "ping"): ping(clients[name][0]) for name in clients if name != OURS
                }
            times |= await medians(probes, rounds)
        return times
