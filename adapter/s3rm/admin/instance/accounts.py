"""The administrator's and the agent's accounts: setting them up, and checking the result."""

import json
import logging
from typing import Any

import click
import mwapi  # type: ignore[import-untyped]

from s3rm.admin.instance import credentials
from s3rm.admin.instance.installation import Installation
from s3rm.wiki.http import USER_AGENT
from s3rm.wiki.session import BOT_APP_ID
from s3rm.wiki.signing import adapter_proof

_AGENT_RIGHTS = {"read", "edit", "createpage"}
_IMPLICIT_GROUPS = {"*", "user", "autoconfirmed"}
_DENIED_TO_VISITORS = {"edit", "createpage", "createtalk", "createaccount", "upload"}

# On a warning from the wiki, mwapi logs the request with its password.
logging.getLogger("mwapi").setLevel(logging.ERROR)


def provision(installation: Installation) -> list[str]:
    """Brings both accounts to the wanted state, and says what that changed."""
    settings = installation.settings
    wanted = {
        "admin": settings.required("S3RM_WIKI_ADMIN_USER"),
        "admin_password": settings.required(credentials.ADMIN_PASSWORD),
        "agent": settings.required("S3RM_WIKI_USERNAME"),
        "agent_password": settings.required(credentials.AGENT_PASSWORD),
        "app_id": BOT_APP_ID,
        "bot_password": settings.required(credentials.BOT_PASSWORD),
    }
    records = installation.records("provisionAccounts", stdin=json.dumps(wanted))
    return [record["change"] for record in records]


def rights_problems(installation: Installation) -> list[str]:
    """Asks the running wiki what a visitor and the agent may really do."""
    api = reader(installation)
    problems = []
    if allowed := _DENIED_TO_VISITORS & set(api.user_info()["rights"]):
        problems.append(f"Anonymous visitors have these rights: {', '.join(sorted(allowed))}.")
    name = installation.settings.required("S3RM_WIKI_USERNAME")
    password = installation.settings.required(credentials.BOT_PASSWORD)
    if not api.log_in(f"{name}@{BOT_APP_ID}", password):
        return [*problems, f"{name} cannot log in with {credentials.BOT_PASSWORD}."]
    agent = api.user_info()
    if set(agent["groups"]) - _IMPLICIT_GROUPS != {"agent"}:
        problems.append(f"{name} must be in the group agent and no other.")
    if extra := set(agent["rights"]) - _AGENT_RIGHTS:
        problems.append(f"{name} has extra rights: {', '.join(sorted(extra))}.")
    if missing := _AGENT_RIGHTS - set(agent["rights"]):
        problems.append(f"{name} lacks these rights: {', '.join(sorted(missing))}.")
    return problems


def reader(installation: Installation) -> "ApiSession":
    """A visitor's session that a private wiki lets read, as it does the adapter."""
    key = installation.settings.required(credentials.HMAC_KEY)
    return ApiSession(installation.wiki_url, adapter_proof(key, private=True))


class ApiSession:
    """The Action API for a command: it blocks, and fails with one line."""

    def __init__(self, wiki_url: str, headers: dict[str, str] | None = None) -> None:
        self._api = mwapi.Session(
            wiki_url, USER_AGENT, formatversion=2, api_path="/api.php", timeout=60, trust_env=False
        )
        self._api.headers.update(headers or {})

    def query(self, **parameters: str) -> Any:
        return self._call("GET", action="query", **parameters)["query"]

    def user_info(self) -> Any:
        return self.query(meta="userinfo", uiprop="groups|rights")["userinfo"]

    def log_in(self, name: str, password: str) -> bool:
        token = self.query(meta="tokens", type="login")["tokens"]["logintoken"]
        reply = self._call("POST", action="login", lgname=name, lgpassword=password, lgtoken=token)
        return bool(reply["login"]["result"] == "Success")

    def _call(self, method: str, **parameters: str) -> Any:
        try:
            return self._api.request(method, parameters)
        except mwapi.errors.APIError as error:
            problem = f"says: {error.info}"
        except ValueError:
            problem = "fails: its reply is not JSON"
        except OSError as error:
            problem = f"fails: {error}"
        raise click.ClickException(f"The wiki at {self._api.api_url} {problem}")
