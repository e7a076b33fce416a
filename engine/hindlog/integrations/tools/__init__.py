"""The five tools. They are defined here once, for the MCP server and the DSH plugin alike."""
