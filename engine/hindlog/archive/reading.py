"""Reads a session's events."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from hindlog.archive.keys import event_id, session_range
from hindlog.archive.references import Reference, reference
from hindlog.archive.sessions import Session, describe_session
from hindlog.archive.texts import unpack
from hindlog.errors import NotFoundError
from hindlog.text.calls import readable_call
from hindlog.text.placeholders import PLACEHOLDER


class Part(NamedTuple):
    kind: str
    text: str
    tool: str | None = None
    call_id: str | None = None
    arguments: str | None = None  # A tool call's arguments as they were logged.


class Event(NamedTuple):
    seq: int
    type: str
    role: str | None
    time: int
    surface: str
    reason: str | None
    replaced_by: int | None
    inherited: bool
    ref: str
    parts: list[Part]
    caption: str | None = None


class Transcript(NamedTuple):
    session: str
    about: Session
    events: list[Event]
    focus: int | None = None
    notice: str | None = None


class EventReader:
    def __init__(self, db: sqlite3.Connection, session_id: int, reveal: bool = False) -> None:
        self._db, self._session_id, self._reveal = db, session_id, reveal
        self._first, self._last = session_range(session_id)
        self.about = describe_session(db, session_id)

    def all(self) -> Iterator[Event]:
        return self._select("e.id BETWEEN ? AND ?", self._first, self._last)

    def summaries(self) -> Iterator[Event]:
        holders = "SELECT event_id FROM parts WHERE event_id BETWEEN ? AND ? AND kind = 'summary'"
        return self._select(f"e.id IN ({holders})", self._first, self._last)

    def around(self, seq: int, before: int, after: int) -> Iterator[Event]:
        """`before` events below `seq`, and `after` events from `seq` on."""
        nearest = (
            "SELECT * FROM (SELECT id FROM events WHERE id BETWEEN ?1 AND ?2 - 1 ORDER BY id DESC LIMIT ?4)"
            " UNION ALL SELECT * FROM (SELECT id FROM events WHERE id BETWEEN ?2 AND ?3 ORDER BY id LIMIT ?5)"
        )
        return self._select(
            f"e.id IN ({nearest})", self._first, event_id(self._session_id, seq), self._last, before, after
        )

    def these(self, seqs: Iterable[int], with_tools: bool = False) -> Iterator[Event]:
        ids = json.dumps([event_id(self._session_id, seq) for seq in seqs])
        return self._select("e.id IN (SELECT value FROM json_each(?))", ids, with_tools=with_tools)

    def _select(self, condition: str, *values: Any, with_tools: bool = False) -> Iterator[Event]:
        rows = self._db.execute(
            "SELECT e.seq, e.type, e.role, e.time, e.surface, e.reason, e.replaced_by,"
            " e.message_id, e.caption,"
            " p.kind, t.body, p.tool, p.call_id FROM events e"
            " LEFT JOIN parts p ON p.event_id = e.id"
            f" {'' if with_tools else 'AND p.kind != ' + repr('tools')}"
            f" LEFT JOIN texts t ON t.id = p.text_id WHERE {condition} ORDER BY e.id, p.position",
            values,
        )
        for (seq, type_, role, time, surface, reason, replaced_by, message_id, caption), group in groupby(
            rows, lambda row: row[:9]
        ):
            parts = [self._part(*row[9:]) for row in group if row[9]]
            if parts or role:
                inherited = 0 <= seq < self.about.inherited_below
                ref = reference(self.about.name, seq, message_id, time)
                yield Event(
                    seq, type_, role, time, surface, reason, replaced_by, inherited, ref, parts, caption
                )

    def _part(self, kind: str, body: str | bytes, tool: str | None, call_id: str | None) -> Part:
        text = unpack(body)
        if kind != "tool-call":
            return Part(kind, self._unmask(text), tool, call_id)
        return Part(
            kind, self._unmask(readable_call(text)), tool, call_id, self._unmask(text.partition("\n")[2])
        )

    def _unmask(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda found: self._original(found[0]), text) if self._reveal else text

    def _original(self, placeholder: str) -> str:
        row = self._db.execute(
            "SELECT original FROM secrets WHERE placeholder = ?", (placeholder,)
        ).fetchone()
        return row[0] if row else placeholder


def read_transcript(
    db: sqlite3.Connection, target: Reference, around: int, summaries: bool, reveal: bool
) -> Transcript:
    reader = EventReader(db, target.session_id, reveal)
    notice = target.notice
    if summaries:
        events = list(reader.summaries())
    elif target.seq is None:
        events = list(reader.all())
    else:
        events = list(reader.around(target.seq, around, around + 1))
        if not any(event.seq == target.seq for event in events):
            (length,) = db.execute(
                "SELECT length FROM sessions WHERE id = ?", (target.session_id,)
            ).fetchone()
            if not 0 <= target.seq < length:
                raise NotFoundError(
                    f"{reader.about.name} has no event {target.seq}; its last is {length - 1}."
                )
            notice = notice or f"Event {target.seq} holds no text of its own; these are the nearest that do."
    return Transcript(reader.about.id, reader.about, events, target.seq, notice)
