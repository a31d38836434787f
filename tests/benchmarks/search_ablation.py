"""What each constant of the hybrid ranking earns: the figures with it switched off.

scripts/benchmark search_ablation FOLDER [SET ...]

It takes the sets of search_quality, and ranks in this process with each text embedded once.
Three more rows come from search_lessons.toml: nDCG@10 of its queries and of its analogies, and
how many questions on other subjects rightly find nothing.
"""

import argparse
import asyncio
import tomllib
from functools import cache, partial
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.search_quality import DEPTH, RetrievalSet, discounted
from s3rm.retrieval import symptoms
from s3rm.retrieval.embedding.download import download
from s3rm.retrieval.embedding.encoder import Encoder
from s3rm.retrieval.embedding.models import GRANITE
from s3rm.retrieval.semantic import fusion
from s3rm.tools.ranked import LEAST_ANALOGY
from s3rm.tools.search import MAX_QUERY_LENGTH
from support.embedding import Endpoint
from support.retrieval import HYBRID, found, running

OWN = tomllib.loads(Path(__file__).with_name("search_lessons.toml").read_text())
UNRELATED = OWN.pop("unrelated")
# For each kind of request, the module, the name and the value that switches a constant off.
SEARCH = [
    (fusion, "WORDS_WEIGHT", 0),
    (fusion, "_BEST_PART_SHARE", 0),
    (fusion, "_WHOLE_AS_A_PART", 1),
    (fusion, "_NOT_A_FACET_AT_THE_GATE", 1),
    (fusion, "_STAND_IN_WEIGHT", 0),
    (fusion, "_CHANCE_PER_TENFOLD", 0),
    (fusion, "_SAME_LANGUAGE_CHANCE", 0),
]
SYMPTOMS = [
    (symptoms, "_LINES_KEPT", 24),
    (symptoms, "_CHANCE_WEIGHT", 1e-9),
    (symptoms, "_EMPHASIS_OF_LINES", 0),
    (symptoms, "_REPEAT_SHARE", 0),
    (symptoms, "_BEST_LINE_SHARE", 0),
]
ANALOGIES = [
    (fusion, "_PROFILE_SHARE", 0),
    (fusion, "_SAME_SUBJECT_DISCOUNT", 0),
    (fusion, "_SHARED_THINGS_DISCOUNT", 0),
]


def is_document(lesson_id):
    return lesson_id.startswith("d")


async def analogies(retrieval, source, allowed=None):
    hits = (await retrieval.analogies(source, mode=HYBRID, allowed=allowed)).hits
    return [hit for hit in hits if hit.score >= LEAST_ANALOGY][:DEPTH]


async def set_figure(retrieval, data, lessons):
    if data.analogies:
        pages = [
            await analogies(retrieval, each, is_document) for each in lessons[len(data.documents) :]
        ]
    else:
        search = retrieval.search_symptom if data.symptoms else retrieval.search
        texts = [q["text"][: None if data.symptoms else MAX_QUERY_LENGTH] for q in data.queries]
        pages = [(await search(text, mode=HYBRID, limit=DEPTH)).hits for text in texts]
    rankings = [[int(hit.id[1:]) for hit in page] for page in pages]
    return data.figure(rankings, [[hit.strong for hit in page] for page in pages])


async def own_queries(retrieval, lessons):
    pages = [(each["id"], await found(retrieval, each["query"], HYBRID)) for each in lessons]
    return f"{mean(discounted([other == own for other in page]) for own, page in pages):.3f}"


async def own_analogies(retrieval, lessons):
    right = []
    for source in lessons:
        ending = source["id"][source["id"].index("_") :]
        right.append([hit.id.endswith(ending) for hit in await analogies(retrieval, source)])
    first = sum(any(each[:1]) for each in right)
    return f"{mean(map(discounted, right)) / discounted([1, 1]):.3f}, first {first} of {len(right)}"


async def unrelated(retrieval, _):
    empty = [not await found(retrieval, query, HYBRID) for query in UNRELATED]
    return f"{sum(empty)} of {len(empty)}"


async def report(name, figure, constants):
    usual, changes = await figure(), []
    for module, constant, off in constants:
        with patch.object(module, constant, off):
            if (without := await figure()) != usual:
                changes.append(f"`{constant.lstrip('_')}` {without}")
    print(f"| {name} | {usual} | {'; '.join(changes)} |", flush=True)


async def ablate(settings, sets):
    print("| Set | Figure | Without |\n|---|---|---|")
    own = [{"id": name, **fields} for name, fields in OWN.items()]
    async with running(settings, own) as retrieval:
        for figure in (own_queries, unrelated, own_analogies):
            constants = ANALOGIES if figure is own_analogies else SEARCH
            await report(figure.__name__, partial(figure, retrieval, own), constants)
    for data in sets:
        lessons = list(data.lessons(titles_in_text=True))
        constants = ANALOGIES if data.analogies else SEARCH + SYMPTOMS * data.symptoms
        async with running(settings, lessons, seconds=None) as retrieval:
            await report(data.name, partial(set_figure, retrieval, data, lessons), constants)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="one set, or a folder of sets")
    parser.add_argument("sets", nargs="*", help="only the sets with these names")
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.folder.rglob("qrels.tsv"))
    sets = [RetrievalSet(each) for each in folders if each.name in (options.sets or [each.name])]
    endpoint = Endpoint(cache(Encoder(download(GRANITE)).encode))
    try:
        asyncio.run(ablate(endpoint.settings | {"S3RM_EMBEDDING_MODEL": GRANITE.name}, sets))
    finally:
        endpoint.stop()


if __name__ == "__main__":
    main()
