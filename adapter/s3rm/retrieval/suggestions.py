"""Topics that a draft might carry. They are advice, and are never stored."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from s3rm.retrieval import analysis
from s3rm.retrieval.corpus import Corpus, Document
from s3rm.retrieval.facets import facet_text
from s3rm.retrieval.keywords import term_weights
from s3rm.retrieval.results import best_slots
from s3rm.retrieval.spelling import exactly
from s3rm.retrieval.topics import Catalogue, Mechanism

_MOST_CHARACTERS_A_FIELD = 1000
_MOST_BY_WORDS = 1
_LEAST_WORDS_SHARED = 2


class Suggestion(NamedTuple):
    topic: str
    mechanism: Mechanism | None


def suggestions(
    corpus: Corpus, draft: Document, by_meaning: Sequence[str], similar: Sequence[str]
) -> Iterator[Suggestion]:
    """Topics that the draft names, mechanisms that it describes, then those of similar Lessons."""
    catalogue = corpus.catalogue
    text = "\n".join(field[:_MOST_CHARACTERS_A_FIELD] for field in draft.fields.values())
    language = "ko" if analysis.written_in_korean(text) else "en"
    keys = chain(
        corpus.topics_named(analysis.words(text)),
        by_meaning,
        _by_words(catalogue, draft),
        (catalogue.key(t) for each in similar for t in corpus.document(corpus.slots[each]).topics),
    )
    chosen = set(map(catalogue.key, draft.topics))
    for key in dict.fromkeys(keys):
        if key in chosen:
            continue
        if mechanism := catalogue.mechanisms.get(key):
            yield Suggestion(mechanism.name[language], mechanism)
        else:
            yield Suggestion(_as_written(corpus, key), None)


def _by_words(catalogue: Catalogue, draft: Document) -> list[str]:
    described = _descriptions(catalogue)
    text = facet_text(draft.fields, "mechanism")[: 3 * _MOST_CHARACTERS_A_FIELD]
    terms = [exactly(word)[-1] for word in analysis.subject(text)]
    enough = described.match(dict.fromkeys(terms, 1)).coverage >= _LEAST_WORDS_SHARED
    scores = described.match(term_weights(described, text)).bm25 * enough
    return [described.ids[slot] for slot in best_slots(scores, described.ids, None, _MOST_BY_WORDS)]


@lru_cache(maxsize=1)
def _descriptions(catalogue: Catalogue) -> Corpus:
    described = Corpus()
    for key, mechanism in catalogue.mechanisms.items():
        text = "\n".join([*mechanism.name.values(), *mechanism.sentence.values()])
        described.put(Document(key, {"interpretation": text}, ""))
    return described


def _as_written(corpus: Corpus, key: str) -> str:
    holders = corpus.having_any(corpus.topic_terms(key)).astype(float)
    [slot] = best_slots(holders, corpus.ids, None, 1)
    return next(t for t in corpus.document(slot).topics if corpus.catalogue.key(t) == key)
