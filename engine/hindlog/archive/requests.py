"""Rebuilds the requests that a session sent to its model."""

import json
import sqlite3
from typing import Any, NamedTuple

from hindlog.archive.keys import event_id, session_range
from hindlog.archive.reading import Event, EventReader
from hindlog.errors import NotFoundError

_END_OF_LOG = 2**31


class Request(NamedTuple):
    number: int
    purpose: str
    model: str | None
    seq: int
    cut: int | None
    input_tokens: int | None
    cached_tokens: int | None
    output_tokens: int | None
    note: str | None


class Prompt(NamedTuple):
    request: Request
    system: str
    tools: list[dict[str, Any]]
    messages: list[Event]


def list_requests(db: sqlite3.Connection, session_id: int) -> list[Request]:
    """A session's own requests: a fork does not repeat its parent's."""
    rows = db.execute(
        "SELECT purpose, model, seq, cut, input_tokens, cached_tokens, output_tokens, note FROM requests"
        " WHERE id BETWEEN ? + (SELECT inherited_below FROM sessions WHERE id = ?) AND ?"
        " ORDER BY cut NULLS LAST, id",
        (event_id(session_id, 0), session_id, session_range(session_id)[1]),
    )
    return [Request(number, *row) for number, row in enumerate(rows, 1)]


def context_before(db: sqlite3.Connection, session_id: int, cut: int | None) -> list[int]:
    """The seqs in the context just before `cut`, in the order that the model saw them."""
    base, cut = event_id(session_id, 0), _END_OF_LOG if cut is None else cut
    rows = db.execute(
        "SELECT event_id - ?1 FROM spans WHERE event_id BETWEEN ?1 AND ?2"
        " AND entered < ?3 AND coalesce(departed, ?3) >= ?3 ORDER BY position, entered DESC",
        (base, session_range(session_id)[1], cut),
    )
    return [seq for (seq,) in rows]


def build_prompt(db: sqlite3.Connection, session_id: int, number: int, reveal: bool = False) -> Prompt:
    requests = list_requests(db, session_id)
    reader = EventReader(db, session_id, reveal)
    if not 1 <= number <= len(requests):
        raise NotFoundError(
            f"{reader.about.name} has {len(requests)} requests, so there is no request {number}."
        )
    request = requests[number - 1]
    header, members = db.execute(
        "SELECT header, members FROM requests WHERE id = ?", (event_id(session_id, request.seq),)
    ).fetchone()
    seqs = context_before(db, session_id, request.cut) if members is None else json.loads(members)
    events = {event.seq: event for event in reader.these({*seqs, header} - {None}, with_tools=True)}
    system, tools = "", []
    if settings := events.get(header):
        system = "".join(part.text for part in settings.parts if part.kind == "system")
        tools = next((_tools(part.text) for part in settings.parts if part.kind == "tools"), [])
        events[header] = settings._replace(
            parts=[p for p in settings.parts if p.kind not in ("system", "tools")]
        )
    messages = [events[seq] for seq in seqs if seq in events and events[seq].parts]
    while messages and messages[0].role == "system":
        system = "".join(part.text for part in messages.pop(0).parts)
    if forgotten := sum(seq not in events for seq in seqs):
        note = f"{forgotten} of its messages were erased with `hindlog forget`."
        request = request._replace(note=" ".join(filter(None, [request.note, note])))
    return Prompt(request, system, tools, messages)


def _tools(text: str) -> list[dict[str, Any]]:
    try:
        return [tool for tool in json.loads(text) if isinstance(tool, dict)]
    except (ValueError, TypeError):
        return []
