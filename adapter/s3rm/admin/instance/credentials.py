"""The installation's secrets: how they are made, and which process may see which."""

import secrets
from collections.abc import Iterable, Mapping
from enum import Enum, auto

from s3rm.environment import Environment
from s3rm.hashes import sha256_hex

TOKEN = "S3RM_MCP_TOKEN"
TOKEN_HASH = "S3RM_MCP_TOKEN_SHA256"
PROXY_SECRET = "S3RM_MCP_PROXY_SECRET"
ADMIN_PASSWORD = "S3RM_WIKI_ADMIN_PASSWORD"
AGENT_PASSWORD = "S3RM_WIKI_AGENT_PASSWORD"
BOT_PASSWORD = "S3RM_WIKI_BOT_PASSWORD"
HMAC_KEY = "S3RM_WIKI_REVISION_HMAC_KEY"
RETIRED_HMAC_KEYS = "S3RM_WIKI_RETIRED_HMAC_KEYS"
WIKI_SECRET_KEY = "S3RM_WIKI_SECRET_KEY"
DB_PASSWORD = "S3RM_DB_PASSWORD"
DB_ROOT_PASSWORD = "S3RM_DB_ROOT_PASSWORD"

# What belongs to the wiki's data, wherever it is hosted.
WIKI_SECRETS = (ADMIN_PASSWORD, AGENT_PASSWORD, BOT_PASSWORD, HMAC_KEY, WIKI_SECRET_KEY)
HOST_SECRETS = (PROXY_SECRET, DB_PASSWORD, DB_ROOT_PASSWORD)

_SECRET_ENDINGS = ("_PASSWORD", "_SECRET", "_KEY", "_KEYS", "_KEY_ID", "_TOKEN")
_ADAPTER_PREFIXES = ("S3RM_MCP_", "S3RM_GITHUB_", "S3RM_OAUTH_", "S3RM_EMBEDDING_")


class Reader(Enum):
    WIKI = auto()
    ADAPTER = auto()


def new_secret(name: str) -> str:
    # MediaWiki takes a BotPassword only as 32 characters from 0-9 and a-w.
    return secrets.token_hex(16 if name.endswith("_PASSWORD") else 32)


def make_missing(names: Iterable[str], present: Mapping[str, str]) -> dict[str, str]:
    return {name: new_secret(name) for name in names if name not in present}


def retire(keys: Iterable[str], *, current: str) -> dict[str, str]:
    """The settings under which `current` signs, and seals made with any of `keys` still verify."""
    retired = dict.fromkeys(key for key in keys if key and key != current)
    return {HMAC_KEY: current, RETIRED_HMAC_KEYS: ",".join(retired)}


def hmac_keys(settings: Environment) -> tuple[str, ...]:
    return (*settings.items(RETIRED_HMAC_KEYS), settings.text(HMAC_KEY))


def token_hash(token: str) -> str:
    return sha256_hex(token)


def is_secret(name: str) -> bool:
    return name.startswith("S3RM_") and name.endswith(_SECRET_ENDINGS)


def visible_to(reader: Reader, settings: Mapping[str, str]) -> dict[str, str]:
    """The settings without the secrets that this process has no use for."""

    def needs(name: str) -> bool:
        if reader is Reader.WIKI:
            return name in (HMAC_KEY, RETIRED_HMAC_KEYS, WIKI_SECRET_KEY, DB_PASSWORD)
        own = name.startswith(_ADAPTER_PREFIXES) and name != TOKEN
        return own or name in (HMAC_KEY, BOT_PASSWORD)

    return {name: value for name, value in settings.items() if needs(name) or not is_secret(name)}
