"""Health replies: counts and states, never settings or text."""

import time
from pathlib import Path

from aiohttp import web

from s3rm.environment import Environment
from s3rm.tools.tool import Services
from s3rm.web.admission import Admission
from s3rm.web.guard import HEALTH_PATHS
from s3rm.web.settings import JOB_STATUS_SECONDS

_WIKI_PATIENCE_SECONDS = 4
# These would tell how much a private lab has written.
_SIZES = ("facets", "embedded", "vectors")


class Health:
    def __init__(self, env: Environment, services: Services, admission: Admission) -> None:
        self._job_status_file = env.text("S3RM_JOB_STATUS_FILE")
        self._services = services
        self._admission = admission

    def routes(self) -> list[web.RouteDef]:
        live, *ready = HEALTH_PATHS
        return [web.get(live, self._live), *(web.get(path, self._ready) for path in ready)]

    async def _live(self, _: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def _ready(self, _: web.Request) -> web.Response:
        current = await self._services.follower.is_current(_WIKI_PATIENCE_SECONDS)
        job_runner = self._job_runner()
        ready = current and job_runner in ("ok", "unchecked")
        report = {
            "status": "ok" if ready else "unavailable",
            "wiki": "ok" if current else "unavailable",
            "job_runner": job_runner,
            **({} if self._services.private else self._counts()),
            "write_admission": self._admission.write_figures(),
            "semantic": {
                name: figure
                for name, figure in self._services.retrieval.health().items()
                if not (self._services.private and name in _SIZES)
            },
        }
        return web.json_response(report, status=200 if ready else 503)

    def _counts(self) -> dict[str, int]:
        store = self._services.store
        return {"lessons": len(store), "unreadable_pages": len(store.unreadable)}

    def _job_runner(self) -> str:
        if not self._job_status_file:
            return "unchecked"
        try:
            age = time.time() - Path(self._job_status_file).stat().st_mtime
        except OSError:
            return "missing"
        return "ok" if age <= JOB_STATUS_SECONDS else "stale"
