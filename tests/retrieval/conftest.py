from functools import cache

import pytest

from support.embedding import Endpoint, small_encoder


@cache
def encode(text):
    return small_encoder().encode(text)


@pytest.fixture
def endpoint():
    server = Endpoint(encode)
    yield server
    server.stop()
