"""Who is calling, and whether they may write."""

import hashlib
import hmac
import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from aiohttp import web

from s3rm.environment import Environment, SettingError
from s3rm.web.settings import TOKEN_HASHES_FILE


@dataclass(frozen=True)
class Caller:
    """`principal` names the rate limit's bucket. `refusal` says why writes are closed to it."""

    principal: str = ""
    refusal: str = ""


class Access(Protocol):
    def identify(self, request: web.Request) -> Caller:
        """Raises an HTTP error when the caller may not even read."""


class ClientAddresses:
    """Believes a forwarded address only from a proxy that knows the secret."""

    def __init__(self, env: Environment) -> None:
        secret = env.text("S3RM_MCP_PROXY_SECRET")
        self._secret_hash = sha256_hex(secret) if secret else None

    def of(self, request: web.Request) -> str:
        offered = request.headers.get("X-S3RM-Proxy-Secret", "")
        if self._secret_hash and matches_hash(offered, self._secret_hash):
            forwarded = ",".join(request.headers.getall("X-Forwarded-For", ()))
            with suppress(ValueError):
                return str(ipaddress.ip_address(forwarded.rpartition(",")[2].strip()))
        return request.remote or "unknown"


class OpenAccess:
    def __init__(self, clients: ClientAddresses) -> None:
        self._clients = clients

    def identify(self, request: web.Request) -> Caller:
        return Caller(self._clients.of(request))


class TokenAccess:
    def __init__(self, env: Environment) -> None:
        self._token_hash = env.required("S3RM_MCP_TOKEN_SHA256").lower()
        if not re.fullmatch("[0-9a-f]{64}", self._token_hash):
            raise SettingError("S3RM_MCP_TOKEN_SHA256 must be 64 hexadecimal digits.")
        state_dir = env.text("S3RM_STATE_DIR")
        self._rotations = Path(state_dir, TOKEN_HASHES_FILE) if state_dir else None

    def identify(self, request: web.Request) -> Caller:
        token = bearer_token(request)
        if token and matches_hash(token, self._present_hash()):
            return Caller("token")
        problem = "this one is wrong" if token else "none came"
        return Caller(
            refusal=f"Writing needs the lab's token, and {problem}. "
            "Ask the user to set S3RM_MCP_TOKEN for this client, which sends it as "
            "'Authorization: Bearer', and to restart the client. Reading needs no token."
        )

    def _present_hash(self) -> str:
        """Follows `s3rm token rotate` without a restart."""
        with suppress(FileNotFoundError):
            hashes = self._rotations.read_text().split() if self._rotations else []
            if self._token_hash in hashes:
                return hashes[-1]
        return self._token_hash


def bearer_token(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def sha256_hex(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="backslashreplace")).hexdigest()


def matches_hash(secret: str, expected_hash: str) -> bool:
    return hmac.compare_digest(sha256_hex(secret), expected_hash)
