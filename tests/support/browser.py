"""A researcher at a headless browser. The same steps drive the built-in form and Page Forms."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

# The shell is the same engine without the windows, at less than half the processor time.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
CHROMIUM = next(filter(None, map(shutil.which, _PROGRAMS)), None)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)

# What has broken forms and pages in similar products.
AWKWARD = """cat x | grep y && if [[ -f a ]]; then echo a[num] !free_text! ~~~~; fi
{{ unclosed [[ and }} closed {{{field|title}}} {{subst:CURRENTYEAR}} __NOTOC__ $1 \\1
|confidence=high
}}
[[Category:Leak]] [[Age::42]] [[SMW::off]] fc00:123::/64 '''bold''' &amp; &#124; &lt;
</textarea><script>window.leaked = 1</script><img src=x onerror="window.leaked = 1" id="x">
\t== 대역폭이 모자람 == 🙂 <nowiki>a</nowiki> <!-- b --> [javascript:alert(1) c]"""
AWKWARD_LINE = "I/O 스케줄러: a | b#c <b>x</b> [[Age::42]] {{a}} ''i'' \"q\" &amp; a[num]"


@contextmanager
def running_chromium(*flags):
    if not CHROMIUM:
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*OFFLINE, *flags])


class Researcher:
    def __init__(self, page, wiki_url, *, page_forms):
        self.page = page
        self.wiki_url = wiki_url
        self.page_forms = page_forms

    def visit(self, title, **query):
        self.page.goto(f"{self.wiki_url}/index.php?{urlencode({'title': title, **query})}")

    def read(self, lesson_id, **query):
        self.visit(f"Lesson:{lesson_id}", **query)

    def follow(self, link):
        with self.page.expect_navigation():
            link.click()

    def open_form(self, link):
        self.follow(link)
        self.page.wait_for_selector("form.s3rm-ready")

    def log_in(self, name, password):
        """On the login page."""
        self.page.fill("#wpName1", name)
        self.page.fill("#wpPassword1", password)
        self.follow(self.page.locator("#wpLoginAttempt"))

    def start_new(self):
        self.visit("Special:Lessons")
        self.open_form(self.page.locator(".s3rm-search").get_by_role("link", name="New Lesson"))

    def start_editing(self, lesson_id):
        self.read(lesson_id)
        self.open_form(self.page.locator("#ca-edit a"))

    def start_small_form(self, lesson_id, link_text):
        self.read(lesson_id)
        self.open_form(self.page.get_by_role("link", name=link_text, exact=True).last)

    def control(self, name):
        """Of repeated rows, the last one's."""
        return self.page.locator(f":is(input, textarea, select).s3rm-input-{name}:visible").last

    def fill(self, **values):
        for name, value in values.items():
            if name in ("confidence", "outcome", "claim_fields"):
                for choice in [value] if isinstance(value, str) else value:
                    self.page.check(f"div.s3rm-input-{name} input[value={choice}]")
            elif name in ("kind", "verification_basis", "relation"):
                self.control(name).select_option(value)
            else:
                self.control(name).fill(value)

    def add_row(self, part, **values):
        """Page Forms adds a row; the built-in form has one in sight."""
        if self.page_forms:
            rows = self.page.locator(f"#s3rm-{part} .multipleTemplateInstance")
            count = rows.count()
            self.page.click(f"#s3rm-{part} .multipleTemplateAdder")
            # It moves the focus there a moment later, which would misdirect typing.
            expect(rows.nth(count).locator(":focus")).to_have_count(1)
        self.fill(**values)

    def submit(self):
        self.follow(self.page.locator("#wpSave"))

    def save(self):
        self.submit()
        saved = self.page.locator("body.action-view .s3rm-lesson")
        assert saved.count(), self.page.inner_text("#mw-content-text")

    def save_refused(self):
        """Returns the explanation."""
        self.submit()
        assert self.page.locator(".s3rm-refusal").count(), self.page.inner_text("#mw-content-text")
        self.page.wait_for_selector("form.s3rm-ready")
        return self.page.inner_text(".s3rm-refusal")

    def results(self):
        rows = self.page.locator("[data-lesson]")
        return rows.evaluate_all("rows => rows.map(row => row.dataset.lesson)")

    def fits_the_window(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
