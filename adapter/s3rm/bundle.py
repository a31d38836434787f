"""Finds the extension, schemas, pages and docs, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_IN_WHEEL = _PACKAGE / "_bundle"

ROOT: Path = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent.parent
