import pytest

from support.wiki import Agent, Wiki


@pytest.fixture(scope="module")
def admin(stack):
    return Wiki.admin(stack)


@pytest.fixture(scope="module")
def person(stack):
    return Wiki.new_person(stack)


@pytest.fixture(scope="module")
def agent(stack):
    return Agent.of(stack)
