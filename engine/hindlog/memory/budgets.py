"""How large each memory file may grow."""

import math
from typing import NamedTuple

from hindlog.config import MemorySettings
from hindlog.memory.documents import parse
from hindlog.memory.entries import MemoryFile


class Budget(NamedTuple):
    """None is no limit."""

    entries: int | None = None
    bytes: int | None = None
    lines: int | None = None

    def is_exceeded(self, entries: int, size: int, lines: int) -> bool:
        return any(
            most is not None and n > most for n, most in zip((entries, size, lines), self, strict=True)
        )


# What Claude Code loads, which no setting or baseline can raise.
_AUTO_MEMORY = Budget(bytes=25_000, lines=200)
_INSTRUCTIONS = Budget(bytes=4 << 20)


def budget_of(file: MemoryFile, settings: MemorySettings, baseline: tuple[int, int] | None) -> Budget:
    """For a live file or a project's log."""
    if file.is_markdown:
        return _AUTO_MEMORY if file.target == "claude-memory" else _INSTRUCTIONS
    fixed = [getattr(settings.budgets, f"{file.target}_{unit}") for unit in ("entries", "bytes")]
    grown = [math.ceil(round(figure * settings.budget_ratio, 6)) for figure in baseline or (0, 0)]
    return Budget(*map(max, fixed, grown))


def unloaded_entries(file: MemoryFile, data: bytes) -> list[str]:
    """The ids of the entries of an oversized Markdown file that Claude Code does not load whole."""
    document = parse(file, data)
    if file.target != "claude-memory":  # These are skipped altogether.
        return [entry.id for entry in document.entries]
    size = lines = 0
    for index, piece in enumerate(document.pieces):
        text = piece.rstrip()
        if text and _AUTO_MEMORY.is_exceeded(0, size + len(text.encode()), lines + text.count("\n") + 1):
            return [entry.id for entry in document.entries if entry.pieces.stop > index]
        size, lines = size + len(piece.encode()), lines + piece.count("\n")
    return []
