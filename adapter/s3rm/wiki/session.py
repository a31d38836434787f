"""The agent account's Action API session, which logs in again when the wiki forgets it."""

import asyncio
import logging
import time
from typing import Any

import aiohttp
import mwapi  # type: ignore[import-untyped]

from s3rm.lesson_schema import Json
from s3rm.wiki.http import USER_AGENT, NoAnswerError, exchange

BOT_APP_ID = "s3rm"
_SESSION_LOST = ("assertuserfailed", "badtoken", "notloggedin")
# One refusal can be a bootstrap at work. Many would make MediaWiki throttle the account.
_FIRST_PAUSE_SECONDS, _LATER_PAUSE_SECONDS = 2, 75

log = logging.getLogger(__name__)


class LoginRefusedError(Exception):
    """The wiki does not accept the BotPassword."""


class _Api(mwapi.AsyncSession):  # type: ignore[misc]  # mwapi ships no types
    async def _request(self, method: str, params: Json, auth: None = None) -> Json:
        """Returns errors too. The original drops a refusal's data, and logs passwords."""
        data = {**params, "format": "json", "formatversion": "2"}
        return await exchange(self.session, params["action"], method, self.api_url, data=data)


class AgentSession:
    def __init__(
        self, http: aiohttp.ClientSession, wiki_url: str, username: str, bot_password: str
    ) -> None:
        self._http = http
        self._api = _Api(wiki_url, user_agent=USER_AGENT, api_path="/api.php", session=http)
        self._login_name = f"{username}@{BOT_APP_ID}"
        self._password = bot_password
        self._token = ""
        self._no_login_before = 0.0
        self._failed_logins = 0
        self._logging_in = asyncio.Lock()

    async def post(self, action: str, parameters: dict[str, str]) -> Json:
        """Posts as the agent, never anonymously."""
        token = ""
        for _ in range(2):
            token = await self._fresh_token(expired=token)
            reply: Json = await self._api.post(
                action=action, **parameters, **{"assert": "user"}, token=token
            )
            if reply.get("error", {}).get("code") not in _SESSION_LOST:
                return reply
        raise NoAnswerError("the wiki keeps no session", sent=False)

    async def _fresh_token(self, *, expired: str) -> str:
        """Returns the CSRF token. Concurrent callers share one login, and its failure."""
        failed_before = self._failed_logins
        async with self._logging_in:
            if self._token in ("", expired):
                if self._failed_logins != failed_before:
                    raise NoAnswerError("login failed", sent=False)
                self._token = ""
                try:
                    self._token = await self._log_in()
                except (NoAnswerError, KeyError) as error:
                    self._failed_logins += 1
                    raise NoAnswerError(f"login failed: {error}", sent=False) from None
            return self._token

    async def _log_in(self) -> str:
        if time.monotonic() < self._no_login_before:
            raise LoginRefusedError
        self._http.cookie_jar.clear()
        reply = await self._api.post(
            action="login",
            lgname=self._login_name,
            lgpassword=self._password,
            lgtoken=await self._fetch_token("login"),
        )
        result = reply["login"]["result"]
        if result == "Failed":
            pause = _LATER_PAUSE_SECONDS if self._no_login_before else _FIRST_PAUSE_SECONDS
            self._no_login_before = time.monotonic() + pause
            log.error("The wiki refused S3RM_WIKI_USERNAME and S3RM_WIKI_BOT_PASSWORD.")
            raise LoginRefusedError
        if result != "Success":
            raise NoAnswerError(result)
        self._no_login_before = 0.0
        return await self._fetch_token("csrf")

    async def _fetch_token(self, kind: str) -> str:
        reply: Any = await self._api.post(action="query", meta="tokens", type=kind)
        return str(reply["query"]["tokens"][f"{kind}token"])
