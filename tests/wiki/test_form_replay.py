"""The server, on either database, writes once for a form that arrives several times at once."""

import os
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from support.wiki import unique_id

FORMS = {
    "built-in": ("Special:EditLesson", "wp{}"),
    "page-forms": ("Special:FormEdit/Lesson", "Lesson[{}]"),
}


@pytest.mark.parametrize("form", FORMS)
def test_simultaneous_presses_of_save_make_one_lesson(stack, person, form):
    if form == "page-forms" and not os.environ.get("S3RM_EXTENSIONS_DIR"):
        pytest.skip("S3RM_EXTENSIONS_DIR does not hold Page Forms and Semantic MediaWiki")
    (page, field), lesson_id = FORMS[form], unique_id()
    typed = {"title": lesson_id, "reusable_lesson": "Once", "confidence": "low"}
    body = {field.format(name): value for name, value in typed.items()} | {
        "wpSave": "",
        "wpEditToken": person.token("csrf"),
        "s3rm_base": 0,
        "s3rm_form": secrets.token_hex(16),
    }

    def press(_):
        options = {"cookies": person.http.cookies, "allow_redirects": False, "timeout": 120}
        answer = requests.post(f"{stack.wiki_url}/index.php?title={page}", body, **options)
        return answer.headers.get("Location", answer.text)

    with ThreadPoolExecutor() as pool:
        assert all(place.endswith(f":{lesson_id}") for place in pool.map(press, range(3)))
    assert len(person.history(lesson_id)) == 1
    assert person.record(f"{lesson_id}_2") is None
