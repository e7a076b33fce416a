"""The part of the DSH reader that keeps streamed text which reached no message."""

from collections.abc import Callable, Iterator

from hindlog.sources.dsh.content import Stream
from hindlog.sources.dsh.requests import Requests
from hindlog.sources.lines import Position
from hindlog.sources.reader import Record, count

CHUNK_TYPES = ("assistant/chunk", "text-chunks", "reasoning-chunks", "tool-call-chunks")


class Streams(Requests):
    def __init__(self, path: str, saved: Record | None = None) -> None:
        super().__init__(path, saved)
        self._stream = Stream()

    def _resume_stream(self, records_from: Callable[[Position], Iterator[Record]]) -> None:
        state = self.state
        if state.stream_seq is not None:
            chunks: dict[int, Record] = {}  # By seq, since a line may come twice or out of turn.
            for record in records_from(Position(*state.stream_start)):
                seq = _seq_of(record)
                if state.stream_seq <= seq < self.session.length and _is_chunk(record):
                    chunks[seq] = record
                    if len(chunks) >= state.stream_chunks and seq == max(chunks):
                        break
            for _, chunk in sorted(chunks.items()):
                self._stream.add(chunk["type"], chunk["data"])

    def _chunk(self, seq: int, record: Record) -> None:
        state, data = self.state, record["data"]
        if state.stream_seq is None:
            state.stream_seq, state.stream_start = seq, list(self.block_start)
            state.stream_time = count(record.get("time", record.get("time0")))
            state.stream_chunks = 0
            self._cut_request(seq)
        state.stream_chunks += 1
        self._stream.add(record["type"], data)

    def _show_stream(self) -> None:
        """Store the text that was streamed but has reached no message, as far as it has come."""
        state = self.state
        if state.stream_seq is not None and (parts := self._stream.parts()):
            if state.stream_shown:
                self.retract(state.stream_seq)
            self.add_event(state.stream_seq, "assistant/chunk", "assistant", state.stream_time, None, parts)
            state.stream_shown = True

    def _keep_stream(self) -> None:
        if self.state.stream_seq is not None:
            self._show_stream()
            self.state.stream_shown = False
            self._drop_stream()

    def _drop_stream(self) -> None:
        state = self.state
        if state.stream_seq is not None:
            if state.stream_shown:
                self.retract(state.stream_seq)
            state.stream_seq, state.stream_shown, self._stream = None, False, Stream()

    def _attempt(self, seq: int, record: Record) -> None:
        stream = Stream()
        for row in record["data"].get("stream") or ():
            stream.add(row.get("type"), row)
        self._log_only(seq, record, "assistant", stream.parts())
        self._cut_request(seq)


def _is_chunk(record: Record) -> bool:
    return record.get("type") in CHUNK_TYPES and "data" in record


def _seq_of(record: Record) -> int:
    seq = record.get("seq", record.get("seq0"))
    return seq if type(seq) is int else -1
