"""Verifying and redacting what the wiki has stored."""
