"""The addresses of this wiki's Lessons."""

from urllib.parse import SplitResult, urlsplit

from s3rm.lesson_id import RULE, parse_id
from s3rm.urls import LOOPBACK_HOSTS, checked_web_url

_LONGEST_FORM = 2000

ID_RULE = (
    f"{RULE['minLength']}-{RULE['maxLength']} letters and digits joined by single _ or -, "
    "or the URL of a Lesson in this wiki"
)


class LessonAddresses:
    def __init__(self, public_url: str, *other_urls: str) -> None:
        self._public_url = public_url
        self._sites = {_site(urlsplit(url)) for url in (public_url, *other_urls)}

    def url(self, lesson_id: str) -> str:
        return f"{self._public_url}/index.php?title=Lesson:{lesson_id}"

    def bare_id(self, text: str) -> str | None:
        """Reads an ID or the URL of its page. None when the text names no Lesson of this wiki."""
        if len(text) > _LONGEST_FORM or not text.isprintable():
            return None
        if "://" not in text:
            return parse_id(text) if text.isascii() else None
        url = checked_web_url(text.strip(), allow_login=True)
        return parse_id(text) if url and _site(url) in self._sites else None


def _site(url: SplitResult) -> tuple[str | None, int | None]:
    host = "localhost" if url.hostname in LOOPBACK_HOSTS else url.hostname
    return host, None if url.port in (80, 443) else url.port
