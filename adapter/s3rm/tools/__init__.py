"""The ten tools. They know the wiki's JSON, and nothing of HTTP or MCP."""
