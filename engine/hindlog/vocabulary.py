"""The fixed names that filters and options accept."""

SURFACES = ("current", "shadowed", "log-only", "unknown")
KINDS = ("prompt", "reply", "reasoning", "tool-call", "tool-output", "summary", "injected", "system", "note")
AGENTS = ("dsh", "claude", "codex", "tavern")
