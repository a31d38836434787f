"""Runs the adapter, configured by the environment alone."""

import asyncio
import os
import sys

from s3rm.environment import Environment, SettingError
from s3rm.server.process import serve
from s3rm.web.logs import configure_logging


def main() -> int:
    environment = Environment(os.environ)
    try:
        configure_logging(environment)
        asyncio.run(serve(environment))
    except SettingError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
