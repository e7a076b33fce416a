"""A session a page at a time, with each tool result beside its call."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from hindlog.archive.keys import event_id, session_range
from hindlog.archive.reading import Event, EventReader, Part
from hindlog.archive.sessions import Session

_EVENTS = 200
_SUMMARIES = 8


class Result(NamedTuple):
    event: Event
    part: Part
    pruned_copy: bool
    leads: bool  # The event has no entry of its own, and this is its first part.


class Replaced(NamedTuple):
    events: int
    first: int
    last: int


class Entry(NamedTuple):
    event: Event
    parts: list[tuple[Part, list[Result]]]  # Without the results that are shown with their calls.
    replaced: Replaced | None

    @property
    def kind(self) -> str | None:
        """What is said here, if there is more than the work of tools and the harness."""
        said = ("prompt", "reply", "summary", "note")
        return next((part.kind for part, _ in self.parts if part.kind in said), None)


class Page(NamedTuple):
    about: Session
    entries: list[Entry]
    focus: int | None
    before: int | None  # What to ask for to get the previous page, if there is one.
    after: int | None


class _Pair(NamedTuple):
    call: int
    result: int
    call_id: str


class Pager:
    def __init__(self, db: sqlite3.Connection, session_id: int, summaries: bool) -> None:
        self._db, self._reader = db, EventReader(db, session_id)
        self._base = event_id(session_id, 0)
        self._range = session_range(session_id)
        self._size = _SUMMARIES if summaries else _EVENTS
        self._shown = "kind = 'summary'" if summaries else "kind != 'tools'"

    def page(self, at: int | None, before: int | None, after: int | None) -> Page:
        """The page around `at`, or the one that ends below `before` or starts above `after`."""
        focus = None if at is None else self._nearest(at)
        if focus is not None:
            place = self._place(focus)
            seqs = self._below(place, self._size // 4)
            seqs += self._above(place - 1, self._size - len(seqs))
        elif before is not None:
            seqs = self._below(before, self._size)
        else:
            seqs = self._above(after, self._size)
        return Page(
            self._reader.about,
            self._entries(seqs),
            focus,
            seqs[0] if seqs and self._below(seqs[0], 1) else None,
            seqs[-1] if seqs and self._above(seqs[-1], 1) else None,
        )

    def _above(self, seq: int | None, count: int) -> list[int]:
        first = self._range[0] if seq is None else self._base + seq + 1
        return self._seqs(first, self._range[1], "ASC", count)

    def _below(self, seq: int, count: int) -> list[int]:
        return self._seqs(self._range[0], self._base + seq - 1, "DESC", count)[::-1]

    def _seqs(self, first: int, last: int, order: str, count: int) -> list[int]:
        rows = self._db.execute(
            f"SELECT DISTINCT event_id FROM parts WHERE event_id BETWEEN ? AND ? AND {self._shown}"
            f" ORDER BY event_id {order} LIMIT ?",
            (first, last, count),
        )
        return [id_ - self._base for (id_,) in rows]

    def _nearest(self, seq: int) -> int | None:
        near = self._above(seq - 1, 1) + self._below(seq, 1)
        return min(near, key=lambda each: abs(each - seq), default=None)

    def _place(self, seq: int) -> int:
        """The seq of the entry that shows this event."""
        [event] = self._reader.these([seq])
        calls = {pair.call_id: pair.call for pair in self._pairs([event]) if pair.result == seq}
        if all(part.kind == "tool-output" and part.call_id in calls for part in event.parts):
            return min(calls.values())
        return seq

    def _pairs(self, events: Iterable[Event]) -> list[_Pair]:
        """A result answers the latest call with its id, because some providers use an id again."""
        ids = {part.call_id for event in events for part in event.parts if part.call_id}
        if not ids:
            return []
        rows = self._db.execute(
            "SELECT event_id - ?, kind, call_id FROM parts WHERE event_id BETWEEN ? AND ?"
            " AND call_id IN (SELECT value FROM json_each(?)) ORDER BY event_id, position",
            (self._base, *self._range, json.dumps(list(ids))),
        )
        calls: dict[str, int] = {}
        pairs = []
        for seq, kind, call_id in rows:
            if kind == "tool-call":
                calls[call_id] = seq
            elif kind == "tool-output" and call_id in calls:
                pairs.append(_Pair(calls[call_id], seq, call_id))
        return list(dict.fromkeys(pairs))

    def _entries(self, seqs: list[int]) -> list[Entry]:
        events = {event.seq: event for event in self._reader.these(seqs)}
        pairs = self._pairs(events.values())
        paired = {(pair.result, pair.call_id) for pair in pairs}
        pairs = [pair for pair in pairs if pair.call in events]
        answers = {pair.result for pair in pairs}
        events |= {event.seq: event for event in self._reader.these(answers - events.keys())}
        own = {
            seq: [p for p in event.parts if p.kind != "tool-output" or (seq, p.call_id) not in paired]
            for seq, event in events.items()
        }
        copies = self._pruned_copies(answers)
        results: dict[tuple[int, str | None], list[Result]] = defaultdict(list)
        for call, seq, call_id in pairs:
            event = events[seq]
            results[call, call_id] += [
                Result(event, part, seq in copies, not own[seq] and part is event.parts[0])
                for part in event.parts
                if (part.kind, part.call_id) == ("tool-output", call_id)
            ]
        replaced = self._replaced([seq for seq in seqs if any(p.kind == "summary" for p in own[seq])])
        return [
            Entry(
                events[seq],
                [(p, results[seq, p.call_id] if p.kind == "tool-call" else []) for p in own[seq]],
                replaced.get(seq),
            )
            for seq in seqs
            if own[seq]
        ]

    def _pruned_copies(self, seqs: set[int]) -> set[int]:
        rows = self._db.execute(
            "SELECT replaced_by FROM spans WHERE event_id IN (SELECT ? + value FROM json_each(?))"
            " AND reason = 'pruned'",
            (self._base, json.dumps(list(seqs))),
        )
        return {seq for (seq,) in rows}

    def _replaced(self, summaries: list[int]) -> dict[int, Replaced]:
        if not summaries:
            return {}
        rows = self._db.execute(
            "SELECT replaced_by, count(*), min(seq), max(seq) FROM events WHERE id BETWEEN ? AND ?"
            " AND replaced_by IN (SELECT value FROM json_each(?)) AND reason IS NOT 'superseded' GROUP BY 1",
            (*self._range, json.dumps(summaries)),
        )
        return {seq: Replaced(*rest) for seq, *rest in rows}
