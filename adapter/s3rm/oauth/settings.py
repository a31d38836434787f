"""The settings of `github` mode."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from s3rm.audience import is_private
from s3rm.environment import Environment, SettingError
from s3rm.oauth.errors import OAuthError
from s3rm.oauth.grants import Identity
from s3rm.urls import LOOPBACK_HOSTS
from s3rm.web.settings import web_url

CALLBACK_PATH = "/oauth/github/callback"


@dataclass(frozen=True)
class OAuthSettings:
    resource: str
    issuer: str
    state_dir: Path
    github_url: str
    github_api_url: str
    github_client_id: str
    github_client_secret: str = field(repr=False)
    allowed_users: frozenset[str]
    allowed_orgs: frozenset[str]
    access_seconds: int
    refresh_grace_seconds: int
    login_seconds: int
    client_metadata_documents: bool
    private: bool = False

    @classmethod
    def from_environment(cls, env: Environment, public_url: str) -> "OAuthSettings":
        users = _names(env, "S3RM_GITHUB_ALLOWED_USERS")
        orgs = _names(env, "S3RM_GITHUB_ALLOWED_ORGS")
        if not users and not orgs:
            raise SettingError(
                "github mode needs S3RM_GITHUB_ALLOWED_USERS or S3RM_GITHUB_ALLOWED_ORGS."
            )
        public = urlsplit(_private_url(env, "S3RM_MCP_PUBLIC_URL", public_url))
        return cls(
            resource=public_url,
            issuer=f"{public.scheme}://{public.netloc}",
            state_dir=Path(env.required("S3RM_STATE_DIR")),
            github_url=_private_url(env, "S3RM_GITHUB_URL", "https://github.com"),
            github_api_url=_private_url(env, "S3RM_GITHUB_API_URL", "https://api.github.com"),
            github_client_id=env.required("S3RM_GITHUB_CLIENT_ID"),
            github_client_secret=env.required("S3RM_GITHUB_CLIENT_SECRET"),
            allowed_users=users,
            allowed_orgs=orgs,
            access_seconds=env.number("S3RM_OAUTH_ACCESS_SECONDS", 3600, 1, 86_400),
            refresh_grace_seconds=env.number("S3RM_OAUTH_REFRESH_GRACE_SECONDS", 60, 0, 3600),
            login_seconds=env.number("S3RM_OAUTH_LOGIN_DAYS", 30, 1, 365) * 86_400,
            client_metadata_documents=env.flag("S3RM_OAUTH_CLIENT_METADATA", default=True),
            private=is_private(env),
        )

    def allows(self, identity: Identity) -> bool:
        is_member = any(org in self.allowed_orgs for org in identity.orgs)
        return is_member or identity.login in self.allowed_users

    def wrong_resource(self, parameters: dict[str, str]) -> OAuthError | None:
        asked = parameters.get("resource", self.resource)
        if asked.removesuffix("/").lower() == self.resource.lower():
            return None
        return OAuthError("invalid_target", f"resource must be {self.resource}.")


def _names(env: Environment, name: str) -> frozenset[str]:
    names = frozenset(each.lower().removeprefix("@") for each in env.items(name))
    if not all(re.fullmatch("[a-z0-9][a-z0-9_-]*", each) for each in names):
        raise SettingError(f"{name} takes GitHub names separated by commas, and no wildcard.")
    return names


def _private_url(env: Environment, name: str, default: str) -> str:
    """An address that tokens travel to."""
    url = web_url(env, name, default)
    if url.startswith("http:") and urlsplit(url).hostname not in LOOPBACK_HOSTS:
        raise SettingError(f"{name} must use https in github mode.")
    return url
