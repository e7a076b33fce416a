"""Reads DeepSeek Harness session logs, formats v0 to v4."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import orjson
import xxhash

from hindlog.sources.dsh.content import block_texts, message_parts
from hindlog.sources.dsh.requests import Requests
from hindlog.sources.dsh.streams import CHUNK_TYPES, Streams
from hindlog.sources.line_log import WRONG_SHAPE
from hindlog.sources.lines import Position
from hindlog.sources.reader import Record, count, optional_string, string
from hindlog.sources.records import MAX_SEQ, Part, Request, SessionInfo

NEWEST_VERSION = 4
_HIGHEST_SEQ = MAX_SEQ // 2  # Leaves room for the events that one line packs.
_AFTER_A_REPLY = ("tool/call", "step/end")
_ROLES = {
    "user/message": "user",
    "steering/message": "user",
    "assistant/message": "assistant",
    "tool/result": "tool",
    "system/message": "system",
    "developer/message": "developer",
}


def _digest(record: Record) -> str:
    try:
        return xxhash.xxh3_64_hexdigest(orjson.dumps(record))
    except orjson.JSONEncodeError:  # Nested too deeply.
        return ""


class DshReader(Streams):
    def __init__(self, path: str, saved: Record | None = None) -> None:
        super().__init__(path, saved)
        self._leap: Record = {}

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return record.get("type") == "session" and "createdAt" in record

    def feed(self, record: Record) -> None:
        type_ = record["type"]
        if not self.session:
            self._start(record)
            return
        seq = record.get("seq")
        width = 1
        if seq is None:
            seq, width = record["seq0"], len(record["data"]["dt"]) + 1
        if type(seq) is not int or not 0 <= seq < _HIGHEST_SEQ:
            raise ValueError
        if self.state.leap_seq is not None:
            self._settle_leap(self.state.leap_seq, seq)
        if seq != self.session.length and not self._accept_out_of_turn(seq, record):
            return
        if type_ in _ROLES or "surfaceOp" in record:
            self._message(string(type_), seq, record)
        elif handler := self._HANDLERS.get(type_):
            handler(self, seq, record)
        # Only now, so that a record of the wrong shape counts as a lost event.
        self.session.length = seq + width

    def resume(self, records_from: Callable[[Position], Iterator[Record]]) -> None:
        state = self.state
        if state.leap_seq is not None:
            records = records_from(Position(*state.leap_start))
            self._leap = next((record for record in records if _digest(record) == state.leap_digest), {})
        self._resume_stream(records_from)

    def problems(self) -> list[str]:
        leap = self.state.leap_seq
        waiting = (
            [] if leap is None else [f"event {leap} follows missing events, and waits for the next line"]
        )
        return super().problems() + waiting

    def finish(self) -> None:
        self._show_stream()

    def _start(self, header: Record) -> None:
        version, created = count(header.get("version")), count(header["createdAt"])
        parent = optional_string(header.get("parentSession"))
        self.session = SessionInfo(
            agent="dsh",
            id=string(header["id"]),
            incarnation=str(created),
            created=created,
            updated=created,
            project=optional_string(header.get("cwd")),
            parent=parent,
            relation="subagent" if header.get("origin") == "subagent" else "fork" if parent else None,
            inherited_below=count(header.get("seedLength")),
            generation=version,
        )
        if version > NEWEST_VERSION:
            self.report(
                f"DSH format v{version} is newer than v{NEWEST_VERSION}, the newest that Hindlog knows: "
                "it was read as far as possible; upgrade Hindlog"
            )

    def _accept_out_of_turn(self, seq: int, record: Record) -> bool:
        expected = self.session.length
        if seq == expected + 1:
            self._skip_to(seq, record["type"])
            return True
        if seq > expected and (digest := _digest(record)):
            # Believing one wrong seq would cost every event up to it.
            self._leap, self.state.leap_seq, self.state.leap_start = record, seq, list(self.block_start)
            self.state.leap_digest = digest
        else:
            self._report_skipped(seq)
        return False

    def _report_skipped(self, seq: int) -> None:
        self.report(f"event {seq} comes again or out of order, and was skipped")

    def _settle_leap(self, leap: int, following: int) -> None:
        if following < self.session.length:
            return
        self.state.leap_seq = None
        if following < leap:
            self._report_skipped(leap)
            return
        self._skip_to(leap, self._leap.get("type"))
        block_start, self.block_start = self.block_start, Position(*self.state.leap_start)
        try:
            self.feed(self._leap)
        except WRONG_SHAPE:
            self.report(f"event {leap} is not a record of this format")
        self.block_start = block_start

    def _skip_to(self, seq: int, following: object) -> None:
        expected = self.session.length
        doubted = self.context.seqs if seq - expected > 1 else self._replaceable_at(expected, following)
        doubted = sorted(set(doubted).intersection(self.context.seqs))
        self.context.doubt(doubted)
        missing = f"event {expected} is" if seq - expected == 1 else f"events {expected} to {seq - 1} are"
        self.report(f"{missing} missing" + (", so some labels are unknown" if doubted else ""))
        self.session.length = seq

    def _replaceable_at(self, seq: int, following: object) -> list[int]:
        """The event before announces a compaction or prune. A system prompt changes as a step begins."""
        if self.state.announced_at == seq - 1:
            return self.state.announced
        before_reply = self.request and self.request.cut is None and following not in _AFTER_A_REPLY
        return self.state.system_seqs if before_reply else []

    def _message(self, type_: str, seq: int, record: Record) -> None:
        data = record["data"]
        message = data.get("message", data)
        role = _ROLES.get(type_) or optional_string(message.get("role"))
        parts = message_parts(self, role, message)
        message_id = optional_string(message.get("id"))
        operation = record.get("surfaceOp")
        if operation == "append":
            self.context.append(seq, seq)
        elif operation:
            reason = {"tool": "pruned", "user": "compacted"}.get(role or "", "replaced")
            self._replace(seq, operation, reason)
        self.add_event(seq, type_, role, count(record.get("time")), message_id, parts)
        if role == "assistant":
            self._drop_stream()
            self._cut_request(seq, data.get("usage"))
        elif role == "user":
            self._deliver(str(message_id))
            if self.state.unapplied_summary == seq - 1:
                self.retract(seq - 1)
        elif role == "system":
            earlier = set(self.state.system_seqs).intersection(self.context.seqs)
            self.state.system_seqs = [*sorted(earlier), seq]

    def _replace(self, seq: int, operation: Any, reason: str) -> None:
        seqs = self.context.seqs
        ends = operation if isinstance(operation, dict) and operation.get("op") == "replace" else {}
        first, last = (ends.get(f"{end}Seq", ends.get(end)) for end in ("start", "end"))
        start = seqs.index(first) if first in seqs else None
        stop = seqs.index(last) + 1 if last in seqs else None
        if start is not None and stop is not None:
            if start < stop:
                self.context.replace(start, stop, seq, reason)
                return
            start = stop = None
        self.report(
            f"event {seq} replaces a range whose ends are not in the context; some labels are unknown"
        )
        self.context.insert_unsure(seq, start or 0, stop or len(seqs))

    def _open_request(self, seq: int, record: Record) -> None:
        self._keep_stream()
        self.request = Request(seq, "step", model=self.state.model, header=self.state.header)
        self.add_request(self.request)

    def _step_end(self, seq: int, record: Record) -> None:
        self._keep_stream()
        self._cut_request(seq)
        self.request = None

    def _inbox(self, seq: int, record: Record) -> None:
        messages = record["data"].get("inserted") or ()
        parts = [part for message in messages for part in message_parts(self, "user", message)]
        self._log_only(seq, record, "user", parts)
        if seq in self.changes.events:
            for message_id in {str(message.get("id")) for message in messages}:
                self.state.inbox.setdefault(message_id, []).append(seq)

    def _deliver(self, message_id: str) -> None:
        inbox = self.state.inbox
        for copy in inbox.pop(message_id, ()):
            if not any(copy in waiting for waiting in inbox.values()):
                self.retract(copy)

    def _tool_call(self, seq: int, record: Record) -> None:
        data = record["data"]
        call_id = optional_string(data.get("callId"))
        if call_id not in self.state.open_calls:  # Otherwise the assistant's message holds the same call.
            part = self.call_part(call_id, string(data["name"]), data.get("arguments", ""))
            self._log_only(seq, record, "assistant", [part])

    def _dispatch(self, seq: int, record: Record) -> None:
        data = record["data"]
        call_id = optional_string(data.get("subCallId"))
        call = self.call_part(call_id, string(data["name"]), data.get("arguments", ""))
        self._log_only(seq, record, "tool", [call, *self.result_parts(call_id, block_texts(data["content"]))])

    def _todos(self, seq: int, record: Record) -> None:
        lines = (f"[{todo['status']}] {todo['content']}" for todo in record["data"]["todos"])
        self._log_only(seq, record, None, [Part("tool-output", "\n".join(lines), "todo")])

    def _turn_end(self, seq: int, record: Record) -> None:
        self._keep_stream()
        reason = record["data"].get("reason")
        if isinstance(reason, dict) and (error := reason.get("error")):
            self._log_only(seq, record, None, [Part("tool-output", f"error: {error.get('message', '')}")])

    def _title(self, seq: int, record: Record) -> None:
        data = record["data"]
        self.set_title(
            string(data["title"]), optional_string(data.get("source", {}).get("kind")) or "title", 2
        )

    def _descriptor(self, seq: int, record: Record) -> None:
        self.set_title(optional_string(record["data"].get("label")) or "", "label", 1)

    def _end_seed(self, seq: int, record: Record) -> None:
        self._keep_stream()
        if record["data"].get("inherited"):
            self.session.inherited_below = seq

    _HANDLERS: ClassVar[dict[str, Callable[["DshReader", int, Record], None]]] = {
        **dict.fromkeys(CHUNK_TYPES, Streams._chunk),
        "step/start": _open_request,
        "llm/retry-started": _open_request,
        "step/end": _step_end,
        "turn/end": _turn_end,
        "request/header": Requests._request_header,
        "assistant/attempt": Streams._attempt,
        "agent/inbox/spliced": _inbox,
        "tool/call": _tool_call,
        "tool/ptc-dispatch": _dispatch,
        "tool/code-dispatch": _dispatch,
        "todo/write": _todos,
        "compaction/prune": Requests._announce,
        "compact/prune": Requests._announce,
        "compaction/summary": Requests._summary,
        "compact/summary": Requests._summary,
        "compaction/end": Requests._compaction_end,
        "compact/end": Requests._compaction_end,
        "session/title": _title,
        "session/title-llm-request": Requests._title_request,
        "session/end-seed": _end_seed,
        "subagent/descriptor": _descriptor,
    }
