"""What a visitor can reach of Page Forms and Semantic MediaWiki."""

import json
import os
from pathlib import Path

import pytest
import requests

from support.wiki import TIMEOUT, Wiki, WikiError

DISABLED = "(disabledspecialpage-disabled)"
LATER_CODE = r"""<?php
namespace SMW\Later;
class Page extends \SpecialPage {
    public function __construct() { parent::__construct( 'Later' ); }
}
class Module extends \ApiBase { public function execute() {} }
class Listing extends \ApiQueryBase { public function execute() {} }
class Action extends \FormlessAction {
    public function getName() { return 'later'; }
    public function onView() { return ''; }
}
class Route extends \MediaWiki\Rest\Handler { public function execute() { return []; } }
"""


def view(wiki, title, **query):
    query |= {"title": title, "uselang": "qqx"}
    return requests.get(f"{wiki.wiki_url}/index.php", params=query, timeout=TIMEOUT)


def reachable(wiki, manifest):
    """Tries each entry point that an extension.json declares."""
    found = set()
    for name in manifest.get("SpecialPages", {}):
        if DISABLED not in view(wiki, f"Special:{name}").text:
            found.add(f"Special:{name}")
    for name in manifest.get("Actions", {}):
        if "(nosuchactiontext)" not in view(wiki, "Main Page", action=name).text:
            found.add(f"action={name}")
    modules = [*manifest.get("APIModules", {})]
    modules += [
        f"query+{name}"
        for kind in ("List", "Meta", "Prop")
        for name in manifest.get(f"API{kind}Modules", {})
    ]
    for name in modules:
        if Wiki(wiki.wiki_url).get(action="paraminfo", modules=name)["paraminfo"].get("modules"):
            found.add(f"api:{name}")
    for route in manifest.get("RestRoutes", []):
        reply = requests.get(f"{wiki.wiki_url}/rest.php{route['path']}", timeout=TIMEOUT)
        if reply.status_code != 404:
            found.add(f"rest:{route['path']}")
    return found


@pytest.mark.parametrize(
    ("extension", "expected"),
    [
        ("PageForms", {"Special:FormEdit"}),
        (
            "SemanticMediaWiki",
            {f"Special:{name}" for name in ("Ask", "ExportRDF", "Properties", "Types")}
            | {"Special:URIResolver", "api:ask"},
        ),
    ],
)
def test_a_visitor_reaches_only_what_the_product_needs(stack, extension, expected):
    manifest = Path(os.environ.get("S3RM_EXTENSIONS_DIR", ""), extension, "extension.json")
    if not manifest.is_file():
        pytest.skip("S3RM_EXTENSIONS_DIR does not hold Page Forms and Semantic MediaWiki")
    assert reachable(stack, json.loads(manifest.read_text())) == expected
    # Page Forms adds this one at run time.
    assert "wpEditToken" not in view(stack, "Special:CreateProperty").text
    with pytest.raises(WikiError, match="badvalue"):
        Wiki(stack.wiki_url).post(action="smwtask", task="insert-job", token="+\\")
    links = "{{#forminput:form=Lesson}} {{#queryformlink:form=Lesson}}"
    assert Wiki(stack.wiki_url).get(action="parse", text=links, contentmodel="wikitext")["parse"]


def test_what_a_later_version_adds_is_off_until_the_operator_keeps_it(new_stack, tmp_path):
    classes = {
        name: f"SMW\\Later\\{name}" for name in ["Page", "Module", "Listing", "Action", "Route"]
    }
    manifest = {
        "name": "Later",
        "manifest_version": 2,
        "AutoloadClasses": dict.fromkeys(classes.values(), "code.php"),
        "SpecialPages": {"Later": classes["Page"]},
        "Actions": {"later": {"class": classes["Action"]}},
        "APIModules": {"latertask": {"class": classes["Module"]}},
        "APIListModules": {"laterlist": classes["Listing"]},
        "RestRoutes": [{"path": "/later/v1/{id}", "class": classes["Route"]}],
    }
    (tmp_path / "code.php").write_text(LATER_CODE)
    (tmp_path / "extension.json").write_text(json.dumps(manifest))
    wiki = new_stack(started=False)
    wiki.data_dir.mkdir(mode=0o700)
    local = wiki.data_dir / "LocalSettings.local.php"
    local.write_text(f"<?php wfLoadExtension( 'Later', '{tmp_path}/extension.json' );")
    assert reachable(wiki.start(), manifest) == set()

    wiki.stop()
    kept = "'Later', 'later', 'latertask', 'laterlist', '/later/v1/{id}'"
    local.write_text(f"{local.read_text()} array_push( $wgS3RMKeptEntryPoints, {kept} );")
    assert len(reachable(wiki.start(), manifest)) == 5
