"""Tries to read an installation with no account and no token."""

from collections.abc import Iterator
from urllib.parse import urlsplit

import requests

from s3rm.admin.instance.installation import Installation
from s3rm.lesson_schema import Json
from s3rm.web.settings import auth_mode

_TIMEOUT_SECONDS = 15
# One for each of MediaWiki's entry points, with what a reply that lets the visitor in holds.
_WIKI_READS = {
    "/index.php?title=Special:Lessons": "s3rm-filters",
    "/api.php?action=query&meta=siteinfo&format=json": '"general"',
    "/rest.php/s3rm/v1/changes": '"position"',
}
_SEARCH: Json = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "search_lessons", "arguments": {"limit": 1}},
}


def try_as_stranger(installation: Installation) -> Iterator[tuple[str, bool | None]]:
    """Yields each address, and whether it let the stranger read. None is for no clear answer."""
    with requests.Session() as http:
        for wiki in dict.fromkeys((installation.wiki_url, installation.public_wiki_url)):
            yield wiki, _wiki_lets_in(http, wiki)
        inner = installation.settings.text("S3RM_DOCTOR_READY_URL").replace("/readyz", "/mcp")
        for url in filter(None, dict.fromkeys((inner, installation.mcp_url))):
            lets_in = _adapter_lets_in(http, url, urlsplit(installation.mcp_url).netloc)
            # That mode asks for a login in a public lab too.
            if lets_in is not False or auth_mode(installation.settings) != "github":
                yield url, lets_in


def _wiki_lets_in(http: requests.Session, wiki: str) -> bool | None:
    try:
        replies = {
            sign: http.get(wiki + path, timeout=_TIMEOUT_SECONDS, allow_redirects=False)
            for path, sign in _WIKI_READS.items()
        }
    except OSError:
        return None
    if any(sign in reply.text for sign, reply in replies.items()):
        return True
    return False if any("readapidenied" in reply.text for reply in replies.values()) else None


def _adapter_lets_in(http: requests.Session, url: str, host: str) -> bool | None:
    try:
        reply = http.post(url, json=_SEARCH, headers={"Host": host}, timeout=_TIMEOUT_SECONDS)
    except OSError:
        return None
    if "structuredContent" in reply.text:
        return True
    return False if "unauthorized" in reply.text else None
