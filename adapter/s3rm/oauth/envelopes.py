"""Values that clients and browsers carry for us, so that strangers make us store nothing."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken

from s3rm.keys import derive_key
from s3rm.lesson_schema import Json


def base64url(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


class Envelope:
    """Encrypts and signs values. Each purpose has its own key, so none passes for another."""

    def __init__(self, secret: str, purpose: str, lifetime: int | None = None) -> None:
        self._fernet = Fernet(urlsafe_b64encode(derive_key(secret, f"oauth {purpose}")))
        self._lifetime = lifetime

    def close(self, content: Json) -> str:
        token = self._fernet.encrypt(json.dumps(content, separators=(",", ":")).encode())
        return token.decode().rstrip("=")

    def open(self, sealed: str) -> Json | None:
        """Returns the content, or None when it is altered or too old."""
        padded = sealed + "=" * (-len(sealed) % 4)
        try:
            if base64url(urlsafe_b64decode(padded)) != sealed:
                return None
            content: Json = json.loads(self._fernet.decrypt(padded, self._lifetime))
        except (InvalidToken, ValueError):
            return None
        return content
