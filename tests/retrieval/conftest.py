import pytest

from support.embedding import Endpoint, small_encoder


@pytest.fixture
def endpoint():
    server = Endpoint(small_encoder().encode)
    yield server
    server.stop()
