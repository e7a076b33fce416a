"""What the Codex reader remembers between two lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hindlog.sources.reader import LineReader, State
from hindlog.sources.records import SessionInfo

# Of an item in context: its part in a turn, hashes of its content and of its id, and its length.
Mark = Sequence[int]
OTHER, PROMPT, SUMMARY, INJECTED, SYSTEM = range(5)


@dataclass(slots=True)
class CodexState(State):
    marks: list[Mark] = field(default_factory=list)  # In step with the context.
    model: str | None = None
    title_rank: int = -1
    seeking_own_lines: bool = False  # The log opens with a copy of its parent's lines.
    own_ordinal: int | None = None
    inheriting: bool = False
    history_missing: bool = False
    compacted_in_turn: bool = False
    summary_drafts: list[int] = field(default_factory=list)
    responding: bool = False
    may_be_compaction: bool = False  # The last request has left nothing in the context.
    total_tokens: int | None = None
    usage_recorded: bool = False  # The next rise of the total repeats a usage record.
    sent_lengths: dict[str, int] = field(default_factory=dict)  # Of the output of recent calls and processes.
    polls: dict[str, str] = field(default_factory=dict)  # The process that each open call asks about.
    unmatched_output: dict[str, list[int]] = field(
        default_factory=dict
    )  # A seq, and the length not yet sent.


class Rollout(LineReader[CodexState]):
    """What the parts of the Codex reader share."""

    state_class = CodexState
    session: SessionInfo

    def next_seq(self) -> int:
        session = self.session
        session.length += 1
        if self.state.inheriting:
            session.inherited_below = session.length
        return session.length - 1
