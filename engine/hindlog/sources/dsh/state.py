"""What the DSH reader remembers between two lines."""

from dataclasses import dataclass, field

from hindlog.sources.reader import LineReader, Record, State, count
from hindlog.sources.records import Part, SessionInfo


@dataclass(slots=True)
class DshState(State):
    header: int | None = None
    model: str | None = None
    system_seqs: list[int] = field(default_factory=list)  # The system messages in the context.
    inbox: dict[str, list[int]] = field(default_factory=dict)  # Undelivered message ids, and their events.
    announced: list[int] = field(default_factory=list)  # What the last event said is about to be replaced.
    announced_at: int = -1
    unapplied_summary: int | None = None
    stream_seq: int | None = None
    stream_chunks: int = 0
    stream_time: int = 0
    stream_start: list[int] = field(default_factory=list)
    stream_shown: bool = False
    leap_seq: int | None = None  # Of a line far ahead of its turn, until the next shows whether that is true.
    leap_start: list[int] = field(default_factory=list)
    leap_digest: str = ""  # To find that line again: a skipped one near it may claim the same seq.


class DshLog(LineReader[DshState]):
    """The base of the reader's parts."""

    state_class = DshState
    session: SessionInfo

    def _log_only(self, seq: int, record: Record, role: str | None, parts: list[Part]) -> None:
        if any(part.text for part in parts):
            self.add_event(seq, record["type"], role, count(record.get("time")), None, parts)
