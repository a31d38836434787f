"""Checks Host and Origin, which keeps other sites' pages away from a browser's view of us."""

import logging
import re
import secrets
from collections import Counter
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from s3rm.environment import Environment, SettingError
from s3rm.json_text import compact
from s3rm.lesson_schema import Json
from s3rm.web import logs
from s3rm.web.metrics import REFUSALS

HEALTH_PATHS = ("/livez", "/healthz", "/readyz")

_HOST = r"(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(:\d+)?"
_ORIGIN = rf"[a-z][a-z0-9+.-]*://{_HOST}"
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_MAX_ECHOED_HEADER = 1000

log = logging.getLogger(__name__)
_refusals: Counter[str] = Counter()


def count_refusal(reason: str) -> None:
    """Counts each one, and logs ever fewer so that a flood cannot fill the disk."""
    REFUSALS.labels(reason).inc()
    _refusals[reason] += 1
    if _refusals[reason].bit_count() == 1:
        fields = {"reason": reason, "count": _refusals[reason]}
        log.warning("Requests were refused.", extra={"fields": fields})


class Refusal(web.HTTPException):
    """Ends a request with a JSON body."""

    def __init__(self, status: int, body: Json, headers: dict[str, str] | None = None) -> None:
        self.status_code = status
        super().__init__(text=compact(body), content_type="application/json", headers=headers)


def refusal(status: int, code: str, message: str, headers: dict[str, str] | None = None) -> Refusal:
    return Refusal(status, {"error": {"code": code, "message": message}}, headers)


class Guard:
    def __init__(self, env: Environment, public_url: str) -> None:
        public = urlsplit(public_url.lower())
        default_port = _DEFAULT_PORTS[public.scheme]
        host = public.netloc.removesuffix(default_port)
        spellings = {host} if re.search(r":\d+$", host) else {host, host + default_port}
        self._hosts = spellings | _exact(env, "S3RM_MCP_ALLOWED_HOSTS", _HOST, "lab.example:8443")
        self._origins = {f"{public.scheme}://{each}" for each in spellings}
        self._origins |= _exact(env, "S3RM_MCP_ALLOWED_ORIGINS", _ORIGIN, "https://lab.example")

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        logs.request_id.set(secrets.token_hex(8))
        # Supervisors ask for health under whatever name they know.
        if request.path in HEALTH_PATHS:
            return await handler(request)
        if request.headers.get("Host", "").lower() not in self._hosts:
            count_refusal("host")
            raise refusal(421, "invalid_request", "Host: not allowed. Use the public address.")
        if origin := request.headers.get("Origin"):
            if origin.lower() not in self._origins:
                count_refusal("origin")
                raise refusal(403, "invalid_request", "Origin: not allowed. Ask the operator.")
            if request.method == "OPTIONS":
                return _preflight(request)
        try:
            return await handler(request)
        except web.HTTPNotFound:
            raise refusal(404, "not_found", "Nothing is here. MCP is at /mcp.") from None

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers["Server"] = "s3rm"
        response.headers["X-Request-Id"] = logs.request_id.get()
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers.setdefault("Cache-Control", "no-store")
        if (origin := request.headers.get("Origin", "")).lower() in self._origins:
            response.headers["Access-Control-Allow-Origin"] = origin
            response.headers["Access-Control-Expose-Headers"] = "WWW-Authenticate, X-Request-Id"


def _preflight(request: web.Request) -> web.Response:
    asked = request.headers.get("Access-Control-Request-Headers", "")[:_MAX_ECHOED_HEADER]
    allowed = {"Access-Control-Allow-Methods": "GET, POST", "Access-Control-Allow-Headers": asked}
    return web.Response(status=204, headers=allowed)


def _exact(env: Environment, name: str, pattern: str, example: str) -> set[str]:
    values = {value.lower().removesuffix("/") for value in env.items(name)}
    if not all(re.fullmatch(pattern, value) for value in values):
        raise SettingError(f"{name} takes exact values such as {example}, and no wildcard.")
    return values
