"""The administrator's and the agent's accounts: setting them up, and checking the result."""

import json
import urllib.parse
import urllib.request
from typing import Any

import click

from s3rm.admin.instance import credentials
from s3rm.admin.instance.installation import Installation

_BOT_APP_ID = "s3rm"
_AGENT_RIGHTS = {"read", "edit", "createpage"}
_IMPLICIT_GROUPS = {"*", "user", "autoconfirmed"}
_DENIED_TO_VISITORS = {"edit", "createpage", "createtalk", "createaccount", "upload"}


def provision(installation: Installation) -> list[str]:
    """Brings both accounts to the wanted state, and says what that changed."""
    settings = installation.settings
    wanted = {
        "admin": settings.required("S3RM_WIKI_ADMIN_USER"),
        "admin_password": settings.required(credentials.ADMIN_PASSWORD),
        "agent": settings.required("S3RM_WIKI_USERNAME"),
        "agent_password": settings.required(credentials.AGENT_PASSWORD),
        "app_id": _BOT_APP_ID,
        "bot_password": settings.required(credentials.BOT_PASSWORD),
    }
    records = installation.records("provisionAccounts", stdin=json.dumps(wanted))
    return [record["change"] for record in records]


def rights_problems(installation: Installation) -> list[str]:
    """Asks the running wiki what a visitor and the agent may really do."""
    api = ApiSession(installation.wiki_url)
    problems = []
    if allowed := _DENIED_TO_VISITORS & set(api.user_info()["rights"]):
        problems.append(f"Anonymous visitors have these rights: {', '.join(sorted(allowed))}.")
    name = installation.settings.required("S3RM_WIKI_USERNAME")
    password = installation.settings.required(credentials.BOT_PASSWORD)
    if not api.log_in(f"{name}@{_BOT_APP_ID}", password):
        return [*problems, f"{name} cannot log in with {credentials.BOT_PASSWORD}."]
    agent = api.user_info()
    if set(agent["groups"]) - _IMPLICIT_GROUPS != {"agent"}:
        problems.append(f"{name} must be in the group agent and no other.")
    if extra := set(agent["rights"]) - _AGENT_RIGHTS:
        problems.append(f"{name} has extra rights: {', '.join(sorted(extra))}.")
    if missing := _AGENT_RIGHTS - set(agent["rights"]):
        problems.append(f"{name} lacks these rights: {', '.join(sorted(missing))}.")
    return problems


class ApiSession:
    """Just enough of the Action API to look at accounts."""

    def __init__(self, wiki_url: str) -> None:
        self._url = f"{wiki_url}/api.php"
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )

    def query(self, **parameters: str) -> Any:
        return self._call({"action": "query", **parameters}, post=False)["query"]

    def user_info(self) -> Any:
        return self.query(meta="userinfo", uiprop="groups|rights")["userinfo"]

    def log_in(self, name: str, password: str) -> bool:
        token = self.query(meta="tokens", type="login")["tokens"]["logintoken"]
        login = {"action": "login", "lgname": name, "lgpassword": password, "lgtoken": token}
        return bool(self._call(login, post=True)["login"]["result"] == "Success")

    def _call(self, parameters: dict[str, str], *, post: bool) -> Any:
        form = urllib.parse.urlencode({**parameters, "format": "json", "formatversion": "2"})
        url, body = (self._url, form.encode()) if post else (f"{self._url}?{form}", None)
        try:
            with self._opener.open(url, body, timeout=60) as response:
                reply = json.load(response)
        except (OSError, ValueError) as error:
            raise click.ClickException(f"The wiki at {self._url} fails: {error}") from None
        if "error" in reply:
            raise click.ClickException(f"The wiki at {self._url} says: {reply['error']['info']}")
        return reply
