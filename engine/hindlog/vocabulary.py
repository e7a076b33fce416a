"""The fixed names that filters and options accept."""

SURFACES = ("current", "shadowed", "log-only", "unknown")
KINDS = ("prompt", "reply", "reasoning", "tool-call", "tool-output", "summary", "injected", "system", "note")
AGENTS = ("dsh", "claude", "codex", "tavern", "notes")
WIRED_AGENTS = ("dsh", "claude", "codex")

# The tag of a memory entry that no agent but DSH may see.
DSH_ONLY = "[dsh-only]"
