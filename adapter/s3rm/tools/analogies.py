"""`find_analogies`."""

from itertools import chain, islice

from s3rm.lesson_schema import Json
from s3rm.retrieval import Hit, Ranking
from s3rm.tools import ranked
from s3rm.tools.filters import read_filter
from s3rm.tools.paging import LessonList, Row, page_schema
from s3rm.tools.projection import item_schema
from s3rm.tools.schemas import LESSON_ID, STRING, array, choice, closed
from s3rm.tools.tool import UNTRUSTED, Services, Tool

_STORED = "explicit_relation"
_BASES = (_STORED, "lexical_overlap", "semantic_similarity", "hybrid")


async def _find(services: Services, arguments: Json) -> Json:
    request = LessonList(services, FIND_ANALOGIES.name, arguments)
    passes, store = read_filter(arguments), services.store
    await services.follower.catch_up()
    ranking = await services.retrieval.analogies(
        store.require(arguments["lesson_id"]).lesson(),
        mode=arguments["retrieval_mode"],
        allowed=ranked.allowed_ids(store, passes),
    )
    services.follower.require_complete()
    links = store.links(store.require(arguments["lesson_id"]))
    notes = {link.other: link.note for link in links if link.relation == "analogous_to"}
    stored = (
        Row(entry, {"score": 1.0, "basis": _STORED, "note": notes[entry.id]})
        for entry in map(store.get, notes)
        if entry and (passes is None or passes(entry))
    )
    candidates = (
        Row(entry, _reasons(hit, ranking))
        for entry, hit in ranked.confirmed(store, ranking, passes)
        if ranked.score_of(hit) >= arguments["min_score"] and hit.id not in notes
    )
    rows = list(islice(chain(stored, candidates), request.rows_needed))
    return request.page(rows, ranked.ranking_members(ranking, arguments), ranked.order_of(ranking))


def _reasons(hit: Hit, ranking: Ranking) -> Json:
    members = ranked.hit_members(hit, ranking)
    return {**members, "basis": hit.basis, "shared_terms": list(hit.shared_terms)}


FIND_ANALOGIES = Tool(
    name="find_analogies",
    description=(
        "Find Lessons that may share a mechanism with a given one. Stored analogous_to links come "
        "first (score 1); the rest are only candidates. Options as in search_lessons. "
        f"{UNTRUSTED}; similarity is not evidence."
    ),
    input_schema=closed(
        {"lesson_id": LESSON_ID},
        {
            **ranked.RANKED_OPTIONS,
            "min_score": {"type": "number", "minimum": 0, "maximum": 1, "default": 0.08},
        },
    ),
    output_schema=page_schema(
        item_schema(
            {
                **ranked.HIT_MEMBERS,
                "basis": choice(_BASES),
                "shared_terms": array(STRING),
                "note": STRING,
            }
        ),
        ranked.HYBRID_MEMBERS,
    ),
    run=_find,
)
