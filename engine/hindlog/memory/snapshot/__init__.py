"""The snapshot: the user's Markdown as one block for a system prompt, within a budget."""
