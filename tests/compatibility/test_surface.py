"""Whatever a release offered is still there, and still takes its old arguments."""

import subprocess
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec

import pytest

from compatibility import breaks, surface
from support.github import github_stand_in
from support.mcp import HTTP


@pytest.fixture(scope="session")
def wiki(stack, released):
    return surface.wiki(stack, released("php"))


def assert_kept(old, today, compare):
    found = [f"{name}: {each}" for name in old for each in compare(old[name], today(name))]
    assert not found, "\n".join(found)


def test_python_functions_and_classes(released):
    assert_kept(released("python"), surface.python_object, breaks.in_code)


def test_php_classes(released, wiki):
    def compare(old, new):
        return breaks.in_code(old, new, lambda name: classes.get(name, {"is": [name]})["is"])

    classes = wiki["classes"]
    assert_kept(released("php"), classes.get, compare)


def test_services_are_built_and_of_their_old_classes(released, wiki):
    for name, old in released("services").items():
        today = wiki["classes"][wiki["services"][name]]
        assert wiki["classes"][old]["is"][0] in today["is"], name


def test_commands_scripts_and_wiki_routes(released, wiki):
    [program] = entry_points(group="console_scripts", name="s3rm")
    today = surface.commands(program.load()) | wiki["calls"]
    assert_kept(released("calls"), today.get, breaks.in_call)


def test_settings_special_pages_and_other_names(released, wiki):
    today = wiki["names"] | surface.settings() | surface.shell_scripts()
    # Compose never passed it on. Release 1 has it here only because its router read it.
    if "S3RM_DB_NAME" in today["program settings"]:
        today["deployment settings"] = [*today["deployment settings"], "S3RM_DB_NAME"]
    assert_kept(released("names"), today.get, lambda old, new: set(old) - set(new))


def test_modules_run_as_programs(released):
    for module in released("adapter")["modules"]:
        assert find_spec(module), module
    for module, reply in (("s3rm.admin", "Usage: s3rm"), ("s3rm.server", "must be set")):
        ran = subprocess.run([sys.executable, "-m", module], env={}, capture_output=True, text=True)
        assert reply in ran.stdout + ran.stderr


def test_the_adapters_routes(released, stack):
    with github_stand_in() as github, stack.adapter(**github.settings()) as adapter:
        for listener, url in (("public", adapter.url), ("internal", adapter.internal_url)):
            assert HTTP.get(f"{url}/no-such-route").status_code == 404
            for route in released("adapter")["routes"][listener]:
                method, path = route.replace("*", "POST").split()
                assert HTTP.request(method, url + path).status_code not in (404, 405), route
