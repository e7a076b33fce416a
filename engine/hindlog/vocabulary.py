"""The fixed names that filters and options accept."""

SURFACES = ("current", "shadowed", "log-only", "unknown")
KINDS = ("prompt", "reply", "reasoning", "tool-call", "tool-output", "summary", "injected", "system", "note")
AGENTS = ("dsh", "claude", "codex", "tavern", "notes")

# How the id begins of a session of notes that no agent but DSH may see.
DSH_ONLY_NOTES = "dshonly-"
