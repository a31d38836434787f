from contextlib import ExitStack

import pytest

from support.stack import Stack


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """One installation that all tests share, so each needs Lesson IDs and words of its own."""
    shared = Stack(
        tmp_path_factory.mktemp("stack"),
        # The whole suite writes under one token.
        S3RM_MCP_WRITE_RATE_PER_MINUTE=60000,
        S3RM_MCP_WRITE_BURST=10000,
    )
    yield shared.start()
    shared.stop()


@pytest.fixture
def new_stack(tmp_path_factory):
    """Starts a private installation, given arguments of `s3rm up` and settings."""
    with ExitStack() as cleanup:

        def start(*args, **settings):
            private = Stack(tmp_path_factory.mktemp("stack"), *args, **settings)
            cleanup.callback(private.stop)
            return private.start()

        yield start
