"""What LocalSettings.s3.php, the router and the bootstrap promise, on either topology."""

import http.client
from urllib.parse import urlsplit

import pytest

from s3rm.admin.instance import credentials
from s3rm.admin.running import services
from support.wiki import Agent, Wiki, WikiError


def user_info(session):
    query = {"action": "query", "meta": "userinfo", "uiprop": "rights|groups|ratelimits"}
    return session.get(**query)["query"]["userinfo"]


def status(stack, path):
    """Sends the path as it is; an HTTP library would tidy it first."""
    connection = http.client.HTTPConnection(urlsplit(stack.wiki_url).netloc, timeout=60)
    connection.request("GET", path)
    with connection.getresponse() as reply:
        return reply.status


def test_visitors_only_read(stack):
    rights = set(user_info(Wiki(stack.wiki_url))["rights"])
    assert "read" in rights
    assert not rights & {"edit", "createpage", "createaccount", "upload"}


def test_the_agent_has_three_rights_by_either_password(stack):
    by_primary = Wiki(stack.wiki_url).log_in(stack.agent_user, stack.agent_password)
    for session in (Agent.of(stack), by_primary):
        info = user_info(session)
        assert set(info["rights"]) == {"read", "edit", "createpage"}
        assert info["ratelimits"]["edit"]["agent"] == {"hits": 6000, "seconds": 60}


def test_people_keep_the_usual_limit_and_cannot_edit_managed_pages(stack):
    person = Wiki.new_person(stack)
    assert user_info(person)["ratelimits"]["edit"] == {"user": {"hits": 90, "seconds": 60}}
    for title in ("Template:Lesson", "Help:Anything"):
        with pytest.raises(WikiError, match="protectednamespace"):
            person.act("edit", title=title, text="Changed")


def test_nobody_merges_histories(stack):
    assert "mergehistory" not in user_info(Wiki.admin(stack))["rights"]


def test_each_process_gets_only_its_own_secrets(stack):
    def secrets_in(env):
        return set(filter(credentials.is_secret, env)) - set(credentials.HOST_SECRETS)

    wiki, adapter = stack.installation.wiki_environment(), services.adapter(stack.installation).env
    assert secrets_in(wiki) == {credentials.HMAC_KEY, credentials.WIKI_SECRET_KEY}
    assert secrets_in(adapter) == {credentials.HMAC_KEY, credentials.BOT_PASSWORD}
    assert credentials.DB_PASSWORD not in adapter
    assert credentials.DB_ROOT_PASSWORD not in wiki


@pytest.mark.parametrize(
    "path",
    [
        "/api.php",
        "/index.php?title=Special:RecentChanges",
        "/load.php?modules=startup&only=scripts",
        "/resources/assets/poweredby_mediawiki.svg",
        "/extensions/S3ResearchMemory/resources/logo.svg",
    ],
)
def test_entry_points_and_assets_are_served(stack, path):
    assert status(stack, path) == 200


@pytest.mark.parametrize(
    "path",
    [
        "/.env",
        "/LocalSettings.s3.php",
        "/router.php",
        "/composer.json",
        "/mw-config/index.php",
        "/maintenance/run.php",
        "/includes/Defines.php",
        "/db/wiki.sqlite",
        "/resources/Resources.php",
        "/extensions/S3ResearchMemory/extension.json",
        "/skins/../resources/assets/poweredby_mediawiki.svg",
        "/skins/%2e%2e/resources/assets/poweredby_mediawiki.svg",
    ],
)
def test_nothing_else_is_served(stack, path):
    assert status(stack, path) == 404
