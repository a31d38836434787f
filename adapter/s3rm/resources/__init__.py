"""Lessons and kept sources as MCP resources."""
