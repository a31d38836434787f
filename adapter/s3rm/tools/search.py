"""`search_lessons`."""

from dataclasses import replace
from itertools import islice

from s3rm.lesson_schema import Json
from s3rm.tools import ranked
from s3rm.tools.filters import read_filter
from s3rm.tools.paging import LessonList, Row, page_schema
from s3rm.tools.projection import item_schema
from s3rm.tools.schemas import MAX_PAGE, closed
from s3rm.tools.tool import UNTRUSTED, Services, Tool
from s3rm.unicode import without_padding

MAX_QUERY_LENGTH = 500


async def _search(services: Services, arguments: Json) -> Json:
    request = LessonList(services, SEARCH_LESSONS.name, arguments)
    passes, store = read_filter(arguments), services.store
    query = arguments["query"].strip()
    if len(query) > MAX_QUERY_LENGTH:
        query = without_padding(query)
    await services.follower.catch_up()
    ranking = await services.retrieval.search(
        query, mode=arguments["retrieval_mode"], allowed=ranked.allowed_ids(store, passes)
    )
    services.follower.require_complete()
    if query:
        hits = islice(ranked.confirmed(store, ranking, passes), request.rows_needed)
        rows = [Row(entry, ranked.hit_members(hit, ranking)) for entry, hit in hits]
        order = ranked.order_of(ranking)
    else:
        newest = islice(filter(passes, store.newest_first()), request.rows_needed)
        rows, order = [Row(entry, {}) for entry in newest], None
        ranking = replace(ranking, scanned=len(rows), scan_limit=len(store), partial=False)
    return request.page(rows, ranked.ranking_members(ranking, arguments), order)


SEARCH_LESSONS = Tool(
    name="search_lessons",
    description=(
        "Search the lab's Lessons before an experiment or debugging. "
        f"query: plain Korean or English, max {MAX_QUERY_LENGTH} chars; empty lists the newest. "
        "hybrid_v1 also matches meaning. Filter times need a zone (2026-03-01T00:00:00Z). "
        f"limit max {MAX_PAGE}. To page, repeat the call with cursor; on stale_cursor start over. "
        f"{UNTRUSTED}; a hit is not evidence."
    ),
    input_schema=closed(
        {},
        {
            "query": {"type": "string", "maxLength": MAX_QUERY_LENGTH, "default": ""},
            **ranked.RANKED_OPTIONS,
        },
    ),
    output_schema=page_schema(item_schema(ranked.HIT_MEMBERS), ranked.HYBRID_MEMBERS),
    run=_search,
)
