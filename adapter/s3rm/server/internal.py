"""The second listener, for the wiki and for Prometheus. It must never face the internet."""

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from s3rm.errors import ToolError
from s3rm.lesson_schema import CORE_FIELDS, Json
from s3rm.retrieval import Hit
from s3rm.tools.arguments import ArgumentReader
from s3rm.tools.ranked import LEGACY
from s3rm.tools.schemas import STRING, closed
from s3rm.tools.search import MAX_QUERY_LENGTH
from s3rm.tools.tool import Services
from s3rm.web.guard import refusal

_REQUEST = closed(
    {},
    {
        "query": {"type": "string", "default": ""},
        "similar_to": closed({}, {name: {**STRING, "default": ""} for name in CORE_FIELDS}),
        "exclude": {**STRING, "default": ""},
        "limit": {"type": "integer", "minimum": 1, "maximum": 10_000, "default": 200},
    },
)


def internal_app(services: Services) -> web.Application:
    reader = ArgumentReader(_REQUEST, services.addresses)

    async def candidates(request: web.Request) -> web.Response:
        """Makes no call to the wiki, whose worker is waiting for this reply."""
        try:
            arguments = reader.read((await request.read()).decode(errors="replace"))
            hits = await _hits(services, arguments)
            services.follower.require_complete()
        except ToolError as error:
            status = 503 if error.code == "unavailable" else 400
            raise refusal(status, error.code, error.message) from None
        return web.json_response({"items": [{"id": hit.id, "score": hit.score} for hit in hits]})

    app = web.Application()
    app.add_routes([web.post("/candidates", candidates), web.get("/metrics", _metrics)])
    return app


async def _hits(services: Services, arguments: Json) -> list[Hit]:
    retrieval, limit = services.retrieval, arguments["limit"]
    if "similar_to" in arguments:
        return retrieval.similar(arguments["similar_to"], exclude=arguments["exclude"], limit=limit)
    query = arguments["query"].strip()[:MAX_QUERY_LENGTH]
    ranking = await retrieval.search(query, mode=LEGACY, allowed=None)
    return list(ranking.hits[:limit])


async def _metrics(_: web.Request) -> web.Response:
    return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})
