"""`laneway mcp stdio`. It does without the MCP SDK, whose import would triple the time to start."""
