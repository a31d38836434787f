"""Reads OAuth parameters: few, small, and each given once."""

from urllib.parse import parse_qsl

from aiohttp import web

from s3rm.oauth.errors import OAuthError
from s3rm.web.bodies import BodyReader

BODIES = BodyReader(16_384)

_MAX_FIELDS = 40


async def read_parameters(request: web.Request) -> dict[str, str]:
    if request.method == "POST":
        text = (await BODIES.read(request)).decode(errors="replace")
    else:
        text = request.rel_url.raw_query_string
    try:
        pairs = parse_qsl(text.encode(errors="replace").decode(), max_num_fields=_MAX_FIELDS)
    except ValueError:
        raise OAuthError("invalid_request", "There are too many parameters.") from None
    parameters = dict(pairs)
    if len(parameters) != len(set(pairs)):
        raise OAuthError("invalid_request", "A parameter is given twice.")
    return parameters
