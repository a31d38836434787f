"""nDCG@10 of the search tools on retrieval sets, beside SQLite's FTS5 at its defaults.

scripts/benchmark search_quality FOLDER [SET ...]

Each set is a folder in the BEIR layout: corpus.jsonl, queries.jsonl and qrels.tsv. A set whose
name starts with `an-` holds analogies: its queries become Lessons too, for `find_analogies`.
One that starts with `sy-` holds reports, which are sent as `symptom`.
"""

import argparse
import asyncio
import csv
import json
import math
import os
import re
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import mean

import aiohttp

from benchmarks.harness import call_tool, load
from s3rm.lesson_schema import FIELDS
from s3rm.tools.search import MAX_QUERY_LENGTH
from support.stack import Stack

DEPTH = 10
MODES = ("legacy", "hybrid_v1")


class RetrievalSet:
    def __init__(self, folder):
        self.name, self.analogies = folder.name, folder.name.startswith("an-")
        self.symptoms = folder.name.startswith("sy-")
        self.relevant = defaultdict(dict)
        with (folder / "qrels.tsv").open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                if int(row["score"]) > 0:
                    self.relevant[row["query-id"]][row["corpus-id"]] = int(row["score"])
        self.documents = records(folder / "corpus.jsonl")
        self.queries = [q for q in records(folder / "queries.jsonl") if q["_id"] in self.relevant]

    def lessons(self, *, titles_in_text):
        """IDs are serial numbers, so that they say nothing about the answer."""
        for number, document in enumerate(self.documents):
            yield lesson(f"d{number:06}", document, "imported", titles_in_text)
        for number, query in enumerate(self.queries if self.analogies else ()):
            yield lesson(f"q{number:06}", query, "synthetic", titles_in_text)

    def ndcg(self, rankings):
        """Takes a list of document numbers for each query."""
        scores = []
        for query, ranking in zip(self.queries, rankings, strict=True):
            gains = self.relevant[query["_id"]]
            found = [gains.get(self.documents[number]["_id"], 0) for number in ranking]
            scores.append(discounted(found) / discounted(sorted(gains.values(), reverse=True)))
        return mean(scores)

    def figure(self, rankings, strong=None):
        """For symptoms: first / in the top five, then strong and first / wrongly strong."""
        if not self.symptoms:
            return f"{self.ndcg(rankings):.3f}"
        right = [
            [self.documents[number]["_id"] in self.relevant[query["_id"]] for number in ranking]
            for query, ranking in zip(self.queries, rankings, strict=True)
        ]
        text = f"{sum(any(each[:1]) for each in right)} / {sum(any(each[:5]) for each in right)}"
        if strong is None:
            return text
        pairs = [list(zip(*each, strict=True)) for each in zip(right, strong, strict=True)]
        sure = sum((True, True) in each[:1] for each in pairs)
        return f"{text}, strong {sure} / {sum((False, True) in each for each in pairs)}"


def records(path):
    with path.open(encoding="utf-8-sig") as file:
        return [json.loads(line) for line in file if line.strip()]


def lesson(lesson_id, record, origin, titles_in_text):
    title = record.get("title", "")
    text = f"{title}\n{record['text']}" if titles_in_text else record["text"]
    return {
        "id": lesson_id,
        "title": " ".join(title.split())[: FIELDS["title"]["maxLength"]] or "-",
        "reusable_lesson": text.strip()[: FIELDS["reusable_lesson"]["maxLength"]] or "-",
        "confidence": "low",
        "record_origin": origin,
    }


def discounted(gains):
    return sum(gain / math.log2(place + 2) for place, gain in enumerate(gains[:DEPTH]))


def fts5_rankings(data):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE documents USING fts5(text)")
        texts = (f"{each.get('title', '')} {each['text']}" for each in data.documents)
        db.executemany("INSERT INTO documents (rowid, text) VALUES (?, ?)", enumerate(texts))
        for query in data.queries:
            words = dict.fromkeys(re.findall(r"\w+", query["text"].lower()))
            terms = " OR ".join(f'"{word}"' for word in words) or '""'
            sql = "SELECT rowid FROM documents(?) ORDER BY rank LIMIT ?"
            yield [number for (number,) in db.execute(sql, (terms, DEPTH))]


async def tool_rankings(http, stack, data, mode):
    rankings, strong = [], []
    for number, query in enumerate(data.queries):
        if data.analogies:
            tool, filters = "find_analogies", {"record_origins": ["imported"]}
            arguments = {"lesson_id": f"q{number:06}", "filters": filters}
        elif data.symptoms:
            tool, arguments = "search_lessons", {"symptom": query["text"]}
        else:
            tool, arguments = "search_lessons", {"query": query["text"][:MAX_QUERY_LENGTH]}
        options = {"retrieval_mode": mode, "limit": DEPTH, "fields": ["id"]}
        page = await call_tool(http, stack, tool, **arguments, **options)
        assert page.get("effective_mode", "legacy") == mode, page
        rankings.append([int(item["id"][1:]) for item in page["items"]])
        strong.append([item.get("match") == "strong" for item in page["items"]])
    return rankings, strong


async def semantic_ready(http, stack, lessons):
    while True:
        async with http.get(stack.mcp_url.removesuffix("/mcp") + "/healthz") as response:
            report = await response.json()
        status = report["semantic"]["status"]
        assert status != "unavailable", "The embedding provider does not answer"
        if status == "ready" and report["lessons"] == lessons:
            return
        await asyncio.sleep(0.25)


async def measure(stack, data, lessons):
    async with aiohttp.ClientSession() as http:
        await semantic_ready(http, stack, lessons)
        return [data.figure(*await tool_rankings(http, stack, data, mode)) for mode in MODES]


def figures(data, titles_in_text):
    lessons = list(data.lessons(titles_in_text=titles_in_text))
    settings = {name: value for name, value in os.environ.items() if "S3RM_EMBEDDING_" in name}
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(folder, "--semantic", **{"S3RM_EMBEDDING_TIMEOUT_SECONDS": 60, **settings})
        try:
            load(stack.start(), lessons, render=False)
            ours = asyncio.run(measure(stack, data, len(lessons)))
        finally:
            stack.stop()
    return data.figure(list(fts5_rankings(data))), *ours


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="one set, or a folder of sets")
    parser.add_argument("sets", nargs="*", help="only the sets with these names")
    parser.add_argument("--titles-apart", action="store_true", help="keep titles out of the text")
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.folder.rglob("qrels.tsv"))
    folders = [folder for folder in folders if folder.name in (options.sets or [folder.name])]
    if not folders:
        parser.error(f"no such set in {options.folder}: a set is a folder with qrels.tsv")
    print("| Set | FTS5 | `legacy` | `hybrid_v1` |\n|---|---|---|---|")
    for data in map(RetrievalSet, folders):
        row = " | ".join(figures(data, not options.titles_apart))
        print(f"| {data.name} | {row} |", flush=True)


if __name__ == "__main__":
    main()
