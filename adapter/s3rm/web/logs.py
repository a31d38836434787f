"""One JSON object a line, free of anything a caller sent."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from s3rm.environment import Environment

request_id: ContextVar[str] = ContextVar("request_id", default="")


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Libraries put request data into log arguments and exception messages.
        own = record.name.startswith("s3rm")
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage() if own else str(record.msg).partition("\n")[0],
            **({"request_id": request_id.get()} if request_id.get() else {}),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])
            line["exception"] = record.exc_info[0].__name__
            line["frames"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        return json.dumps(line)


def configure_logging(env: Environment) -> None:
    level = env.choice("S3RM_LOG_LEVEL", ("debug", "info", "warning", "error"), "info")
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("s3rm").setLevel(level.upper())
