"""Writes pages in the XML that Special:Import reads."""

from collections.abc import Iterable
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from s3rm.admin.pages.page import Page

_NAMESPACES = {"MediaWiki": 8, "Template": 10, "Help": 12, "Property": 102, "Form": 106}
_FORMAT = "http://www.mediawiki.org/xml/export-0.11/"


def xml(pages: Iterable[Page]) -> bytes:
    # An imported revision becomes the current one only if it is the newest.
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    root = Element("mediawiki", {"xmlns": _FORMAT, "version": "0.11", "xml:lang": "en"})
    for page in pages:
        element = SubElement(root, "page")
        SubElement(element, "title").text = page.title
        SubElement(element, "ns").text = str(_NAMESPACES[page.title.partition(":")[0]])
        revision = SubElement(element, "revision")
        SubElement(revision, "timestamp").text = now
        SubElement(SubElement(revision, "contributor"), "username").text = "Maintenance script"
        SubElement(revision, "model").text = "wikitext"
        SubElement(revision, "format").text = "text/x-wiki"
        SubElement(revision, "text", {"xml:space": "preserve"}).text = page.text.rstrip()
    indent(root)
    document: bytes = tostring(root, encoding="utf-8")
    return document + b"\n"
