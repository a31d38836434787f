"""The adapter's disposable copy of the wiki's Lessons, and what keeps it current."""
