"""Tells whether an adapter answers by the change marker or by asking the wiki."""

import re

from support.mcp import HTTP, post_tool
from support.stack import wait_for


def feed_calls(adapter):
    metrics = HTTP.get(f"{adapter.internal_url}/metrics").text
    return float(re.search(r'^s3rm_wiki_calls_total{call="changes"} (\S+)$', metrics, re.M)[1])


def asks_before_reading(adapter):
    before = feed_calls(adapter)
    assert "items" in post_tool(adapter.mcp_url, "search_lessons", {"limit": 1})
    return feed_calls(adapter) > before


def wait_until_it_stops_asking(adapter):
    wait_for(lambda: not asks_before_reading(adapter), "a read that asks nothing", seconds=60)
