"""Reads Codex rollouts."""

from hindlog.sources.reader import LineReader, Record, State


class CodexReader(LineReader[State]):
    state_class = State

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return False
