"""The HTTP edge: `/mcp`, health, and the internal listener."""
