"""The adapter's calls to the wiki: the change feed and signed writes."""
