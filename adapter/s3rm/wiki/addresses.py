"""Lesson IDs in the forms people paste them, and the pages they name."""

import re
from urllib.parse import SplitResult, parse_qs, unquote, urlsplit

from s3rm.lesson_schema import DEFINITIONS

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")

_ID = DEFINITIONS["lesson_id"]
_ID_PATTERN = re.compile(_ID["pattern"])
_NAMESPACE = "lesson:"
_LONGEST_FORM = 2000

ID_RULE = (
    f"{_ID['minLength']}-{_ID['maxLength']} letters and digits joined by single _ or -, "
    "or the URL of a Lesson in this wiki"
)


class LessonAddresses:
    def __init__(self, public_url: str, *other_urls: str) -> None:
        self._public_url = public_url
        self._sites = {_site(urlsplit(url)) for url in (public_url, *other_urls)}

    def url(self, lesson_id: str) -> str:
        return f"{self._public_url}/index.php?title=Lesson:{lesson_id}"

    def bare_id(self, text: str) -> str | None:
        """None when the text names no Lesson of this wiki."""
        if len(text) > _LONGEST_FORM or not text.isprintable():
            return None
        title = self._title_in_url(text.strip()) if "://" in text else text
        if not title.isascii():
            return None
        candidate = re.sub(" +", "_", title.lower().strip(" ").removeprefix(_NAMESPACE).strip(" "))
        fits = _ID["minLength"] <= len(candidate) <= _ID["maxLength"]
        return candidate if fits and _ID_PATTERN.fullmatch(candidate) else None

    def _title_in_url(self, url: str) -> str:
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or _site(parts) not in self._sites:
                return ""
        except ValueError:
            return ""
        title = parse_qs(parts.query).get("title", [unquote(parts.path.rpartition("/")[2])])[0]
        return title if title.lower().startswith(_NAMESPACE) else ""


def _site(url: SplitResult) -> tuple[str | None, int | None]:
    host = "localhost" if url.hostname in LOOPBACK_HOSTS else url.hostname
    return host, None if url.port in (80, 443) else url.port
