"""Walks the OAuth flow one request at a time, as a client and its user's browser would."""

import base64
import hashlib
import re
import secrets
from contextlib import nullcontext
from html import unescape
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import httpx2

from support.mcp import HTTP, bearer, post_rpc

# Nothing follows a redirect to this address.
REDIRECT_URI = "http://127.0.0.1:1/callback"


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def new_browser():
    return httpx2.Client(timeout=60, trust_env=False)


def consent(browser, url, decision="approve"):
    """Answers the consent page, and returns the reply to that."""
    page = browser.get(url)
    assert page.status_code == 200, page.text
    form = {
        "request": re.search('name="request" value="(.*?)"', page.text)[1],
        "decision": decision,
    }
    return browser.post(urljoin(url, "/oauth/consent"), data=form)


def callback_url(browser, url):
    at_github = browser.get(consent(browser, url).headers["Location"])
    return unescape(re.search('href="(.*?)"', at_github.text)[1])


def browse(url, open_browser=None):
    """Where the browser is sent at the end."""
    with nullcontext(open_browser) if open_browser else new_browser() as browser:
        return browser.get(callback_url(browser, url)).headers["Location"]


def register(base_url, http=HTTP, **metadata):
    return http.post(
        f"{base_url}/oauth/register", json={"redirect_uris": [REDIRECT_URI], **metadata}
    )


class OAuthClient:
    def __init__(self, base_url, client_id=None, http=None, **metadata):
        self.base_url, self._browser, self._http = base_url, http, http or HTTP
        self.registration = {} if client_id else register(base_url, self._http, **metadata).json()
        self.client_id = client_id or self.registration["client_id"]
        self.verifier = secrets.token_urlsafe(48)

    def authorize_url(self, **changes):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest())
        query = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": REDIRECT_URI,
            "state": "client state",
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
            "resource": f"{self.base_url}/mcp",
            **changes,
        }
        return f"{self.base_url}/oauth/authorize?{urlencode(query)}"

    def outcome(self, **changes):
        return query_of(browse(self.authorize_url(**changes), self._browser))

    def post(self, path, auth=None, **form):
        form = {"client_id": self.client_id, **form}
        return self._http.post(f"{self.base_url}/oauth/{path}", data=form, auth=auth).json()

    def redeem(self, code, **changes):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": REDIRECT_URI}
        return self.post("token", grant_type="authorization_code", **form | changes)

    def log_in(self, **changes):
        return self.redeem(self.outcome(**changes)["code"])

    def refresh(self, tokens, **changes):
        form = {"refresh_token": tokens["refresh_token"], **changes}
        return self.post("token", grant_type="refresh_token", **form)

    def is_connected(self, tokens):
        reply = post_rpc(f"{self.base_url}/mcp", "ping", headers=bearer(tokens["access_token"]))
        return {200: True, 401: False}[reply.status_code]
