"""Reads Claude Code transcripts."""

from hindlog.sources.reader import LineReader, Record, State


class ClaudeReader(LineReader[State]):
    state_class = State

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return False
