"""SHA-256 in hexadecimal, of text and of files."""

import hashlib
from pathlib import Path


def sha256_hex(secret: str) -> str:
    """Hashes any text as UTF-8, even a header that holds half of a surrogate pair."""
    return hashlib.sha256(secret.encode(errors="backslashreplace")).hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
