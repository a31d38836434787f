"""How each MCP client is pointed at the server: as text to copy, or merged into its files."""
