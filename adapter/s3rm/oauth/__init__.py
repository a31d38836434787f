"""`github` mode: an OAuth 2.1 server for `/mcp`, where GitHub only proves who a person is."""
