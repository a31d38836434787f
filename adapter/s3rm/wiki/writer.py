"""Sends signed operations and turns the wiki's answers into tool results."""

import asyncio
import logging
import random
import time

from s3rm.errors import ToolError
from s3rm.lesson_schema import Json
from s3rm.wiki.http import NoAnswerError
from s3rm.wiki.session import AgentSession, LoginRefusedError
from s3rm.wiki.signing import Operation

_ACTION = "s3rm-write"
_RESEND_SECONDS = 15
_FORBIDDEN = ("blocked", "autoblocked", "permissiondenied", "protectedpage", "writeapidenied")

log = logging.getLogger(__name__)


class Writer:
    def __init__(self, session: AgentSession, key: str) -> None:
        self._session = session
        self._key = key

    async def apply(self, operation: Operation) -> Json:
        parameters = operation.signed_parameters(self._key)
        deadline = time.monotonic() + _RESEND_SECONDS
        pause = 0.02
        while True:
            reply = await self._send(parameters)
            if _ACTION in reply:
                return dict(reply[_ACTION])
            refusal = _refusal(reply.get("error", {}))
            if refusal.code != "retry":
                raise refusal
            if time.monotonic() > deadline:
                raise ToolError(
                    "busy",
                    "Others keep editing this Lesson; nothing was stored. Resend the call.",
                    retry_after_ms=1000,
                )
            await asyncio.sleep(random.uniform(0, pause))
            pause = min(pause * 2, 0.5)

    async def _send(self, parameters: dict[str, str]) -> Json:
        try:
            return await self._session.post(_ACTION, parameters)
        except LoginRefusedError:
            raise _misconfigured("The wiki refused the server's login") from None
        except NoAnswerError as error:
            log.warning("A write got no answer from the wiki: %s", error)
            if error.sent:
                raise _outcome_unknown() from None
            raise ToolError(
                "unavailable",
                "The wiki cannot be reached; nothing was stored. Send the same call again later.",
            ) from None


def _refusal(error: Json) -> ToolError:
    refusal = error.get("s3rm", {})
    code = refusal.get("code") or error.get("code")
    if code == "bad_signature":
        log.error("The wiki refused a signature: check the HMAC key and the agent's group.")
        return _misconfigured("The wiki refused the server's signature")
    if refusal:
        return ToolError(**refusal)
    if code == "ratelimited":
        return ToolError(
            "rate_limited",
            "The wiki's edit limit is used up. Wait, then send the same call again.",
            retry_after_ms=10_000,
        )
    if code == "readonly":
        return ToolError("read_only", "The wiki is read-only now. Send the same call again later.")
    if code in _FORBIDDEN:
        return ToolError(
            "unauthorized", f"The wiki forbids this write ({code}). Ask its administrator."
        )
    log.error("The wiki failed a write: %s", code)
    return _outcome_unknown()


def _misconfigured(cause: str) -> ToolError:
    return ToolError("unavailable", f"{cause}; nothing was stored. Tell the server's operator.")


def _outcome_unknown() -> ToolError:
    return ToolError(
        "outcome_unknown",
        "The wiki did not confirm the write, which may or may not be stored. "
        "Send the same call again with the same operation_id: it is never stored twice.",
    )
