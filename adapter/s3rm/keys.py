"""Derives independent keys from the wiki's HMAC key, so that every adapter agrees on them."""

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF


def derive_key(secret: str, purpose: str, length: int = 32) -> bytes:
    return HKDF(SHA256(), length, salt=None, info=f"s3rm {purpose}".encode()).derive(
        secret.encode()
    )
