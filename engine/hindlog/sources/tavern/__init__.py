"""Tavern workspaces."""
