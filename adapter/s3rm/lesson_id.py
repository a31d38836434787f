"""Reads a Lesson ID as the wiki's `LessonId::fromInput` does. Both run the same cases."""

import re
from urllib.parse import unquote_plus

from s3rm.lesson_schema import DEFINITIONS
from s3rm.unicode import normalised

RULE = DEFINITIONS["lesson_id"]

_PAGE_URL = re.compile(r"https?://.*?(?:/|[?&]title=)Lesson(?::|%3A)([^&#?]*)", re.IGNORECASE)


def parse_id(text: str) -> str | None:
    """The bare ID, given with the namespace, with spaces, in upper case or as the page's URL."""
    text = normalised(text)
    if url := _PAGE_URL.match(text):
        text = normalised(unquote_plus(url[1]))
    bare = re.sub("[ _]+", "_", re.sub(r"^lesson\s*:\s*", "", text.lower(), flags=re.ASCII))
    fits = RULE["minLength"] <= len(bare) <= RULE["maxLength"]
    return bare if fits and re.fullmatch(RULE["pattern"], bare) else None
