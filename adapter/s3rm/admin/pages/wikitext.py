"""Turns a page of the manual into wikitext."""

import re
from collections.abc import Callable, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_COMMENT = re.compile(r"^<!--.*-->$", re.MULTILINE)
_ACTIVE = re.compile(r"[&<>\[\]{}|]|'(?=')|~(?=~)|_(?=_)|^[*#:;=]|:(?=//)")
_FIXED = {
    "softbreak": " ",
    "hardbreak": "<br>",
    "hr": "----\n",
    "table_open": '<table class="wikitable">\n',
    # MediaWiki does not allow these tags.
    **dict.fromkeys(["thead_open", "thead_close", "tbody_open", "tbody_close"], ""),
}


def convert(markdown: str, page_of: Callable[[str], str | None]) -> str:
    """Returns wikitext. A relative link goes to the page that `page_of` gives, if any."""
    tokens = _MARKDOWN.parse(_COMMENT.sub("", markdown))
    if tokens and tokens[0].tag == "h1":
        # The wiki shows its own heading.
        tokens = tokens[3:]
    text = ""
    for index, token in enumerate(tokens):
        marks = "=" * int(token.tag[1]) if token.type.startswith("heading") else ""
        if token.type == "heading_open":
            text += f'<span id="{_anchor(tokens[index + 1].content)}"></span>\n{marks} '
        elif token.type == "heading_close":
            text += f" {marks}\n"
        elif token.type == "inline":
            text += _inline(token.children or [], page_of)
        elif token.type in ("fence", "code_block"):
            text += f"<pre>{_escape(token.content.rstrip())}</pre>\n"
        elif not token.hidden:
            text += _FIXED.get(token.type, _tag(token) + ("\n" if token.nesting < 0 else ""))
    return text


def _inline(tokens: Sequence[Token], page_of: Callable[[str], str | None]) -> str:
    text = link_end = ""
    for token in tokens:
        if token.type == "link_open":
            link_start, link_end = _link(str(token.attrs["href"]), page_of)
            text += link_start
        elif token.type == "link_close":
            text += link_end
        elif token.type == "code_inline":
            text += f"<code>{_escape(token.content)}</code>"
        elif token.type == "text":
            text += _escape(token.content)
        elif token.type != "image":
            text += _FIXED.get(token.type, _tag(token))
    return text


def _link(address: str, page_of: Callable[[str], str | None]) -> tuple[str, str]:
    if address.startswith(("http://", "https://")):
        return f"[{address} ", "]"
    path, mark, anchor = address.partition("#")
    page = page_of(path) if path else ""
    return ("", "") if page is None else (f"[[{page}{mark}{anchor}|", "]]")


def _tag(token: Token) -> str:
    return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"


def _anchor(heading: str) -> str:
    """The name that Markdown links use for a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _escape(text: str) -> str:
    return _ACTIVE.sub(lambda match: f"&#{ord(match[0])};", text)
