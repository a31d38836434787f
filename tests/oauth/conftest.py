import pytest

from support.github import github_stand_in
from support.oauth import OAuthClient


@pytest.fixture(scope="package")
def stand_in():
    with github_stand_in() as github:
        yield github


@pytest.fixture
def github(stand_in):
    stand_in.reset()
    return stand_in


@pytest.fixture(scope="module")
def state_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("oauth")


@pytest.fixture(scope="module")
def server(stack, stand_in, state_dir):
    settings = stand_in.settings(S3RM_GITHUB_ALLOWED_ORGS="Some-Lab", S3RM_STATE_DIR=state_dir)
    with stack.adapter(**settings) as adapter:
        yield adapter


@pytest.fixture
def client(server, github):
    return OAuthClient(server.url)
