"""Where an authorisation code may be sent."""

import re
from collections.abc import Iterable
from urllib.parse import urlencode, urlsplit

from s3rm.lesson_schema import Json
from s3rm.urls import LOOPBACK_HOSTS, checked_url

# Other apps' schemes must be reverse domain names (RFC 8252), which rules out `javascript:`.
_EDITOR_SCHEMES = ("cursor", "vscode", "vscode-insiders", "vscodium", "windsurf", "zed")
_CHARACTERS = re.compile(r"[A-Za-z0-9._~:/?\[\]@!$&'()+,;=%-]{1,500}")


def is_acceptable(uri: object) -> bool:
    if not isinstance(uri, str) or not _CHARACTERS.fullmatch(uri):
        return False
    if not (parts := checked_url(uri)):
        return False
    if parts.scheme == "https":
        return bool(parts.hostname)
    if parts.scheme == "http":
        return parts.hostname in LOOPBACK_HOSTS
    return parts.scheme in _EDITOR_SCHEMES or "." in parts.scheme


def is_registered(uri: str, registered: Iterable[str]) -> bool:
    """Compares exactly, except that a native app on loopback takes whichever port is free."""
    return is_acceptable(uri) and _without_port(uri) in map(_without_port, registered)


def stays_on_this_computer(uri: str) -> bool:
    return urlsplit(uri).scheme != "https"


def with_query(uri: str, parameters: Json) -> str:
    return f"{uri}{'&' if '?' in uri else '?'}{urlencode(parameters)}"


def _without_port(uri: str) -> str:
    return re.sub(r"^(http://[^/?]+?):\d+(?=[/?]|$)", r"\1", uri)
