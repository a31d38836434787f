"""Defaults and checks for what LocalSettings.s3.php reads, so that PHP can trust it."""

import re

from s3rm.admin.instance import credentials
from s3rm.audience import is_private
from s3rm.environment import Environment, SettingError

DEFAULTS = {
    "S3RM_AGENT_EDITS_PER_MINUTE": "6000",
    "S3RM_DB_HOST": "127.0.0.1:3306",
    "S3RM_DB_NAME": "wiki",
    "S3RM_DB_TYPE": "sqlite",
    "S3RM_DB_USER": "wiki",
    "S3RM_WIKI_ADMIN_USER": "Admin",
    "S3RM_WIKI_LANGUAGE": "en",
    "S3RM_WIKI_NAME": "S3 Research Memory",
    "S3RM_WIKI_PUBLIC_URL": "http://127.0.0.1:8766",
    "S3RM_WIKI_USERNAME": "Agent",
}

_ACCOUNT = (r"[^\W_a-z]([\w. -]{0,60}\w)?", "a wiki user name, with a capital first letter")
_SQL_NAME = (r"[A-Za-z0-9_]{1,32}", "up to 32 letters, digits and underscores")
_KEY = (r"[^\s,]{32,}", "at least 32 characters, with no space or comma")
_PASSWORD = (r".{10,}", "at least 10 characters")
_SHAPES = {
    "S3RM_DB_HOST": (r"[\w.-]+(:\d{1,5})?", "HOST or HOST:PORT"),
    "S3RM_DB_NAME": _SQL_NAME,
    "S3RM_DB_USER": _SQL_NAME,
    "S3RM_WIKI_ADMIN_USER": _ACCOUNT,
    "S3RM_WIKI_USERNAME": _ACCOUNT,
    "S3RM_WIKI_LANGUAGE": (r"[a-z]{2,3}(-[a-z]+)*", "a MediaWiki language code, such as ko or en"),
    "S3RM_WIKI_PUBLIC_URL": (r"https?://[^\s/@?#]+/?", "an http or https address with no path"),
    credentials.ADMIN_PASSWORD: _PASSWORD,
    credentials.AGENT_PASSWORD: _PASSWORD,
    credentials.BOT_PASSWORD: (r"[0-9a-w]{32}", "32 characters from 0-9 and a-w"),
    credentials.HMAC_KEY: _KEY,
    credentials.WIKI_SECRET_KEY: _KEY,
}


def check(env: Environment) -> None:
    env.choice("S3RM_DB_TYPE", ("sqlite", "mariadb"), "")
    is_private(env)
    env.number("S3RM_AGENT_EDITS_PER_MINUTE", 0, 91, 6000)
    for name, (pattern, allowed) in _SHAPES.items():
        if env.text(name) and not re.fullmatch(pattern, env.text(name)):
            raise SettingError(f"{name} must be {allowed}.")
    if env.text("S3RM_WIKI_USERNAME") == env.text("S3RM_WIKI_ADMIN_USER"):
        raise SettingError("S3RM_WIKI_USERNAME must differ from S3RM_WIKI_ADMIN_USER.")
