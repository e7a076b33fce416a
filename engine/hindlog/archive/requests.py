"""Rebuilds the requests that a session sent to its model."""

import json
import sqlite3
from typing import Any, NamedTuple

from hindlog.archive.keys import event_id, session_range
from hindlog.archive.reading import Event, EventReader
from hindlog.errors import NotFoundError

END_OF_LOG = 2**31
# A session's own requests: a fork does not repeat its parent's.
_OWN = """requests
    WHERE id BETWEEN (:session << 32) + (SELECT inherited_below FROM sessions WHERE id = :session)
    AND (:session << 32) + 2147483647"""
# The order of sending as one integer, which SQLite sorts and compares fastest: the cut, then the seq.
_RANK = f"((coalesce(cut, {END_OF_LOG}) << 31) + (id & 2147483647))"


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


class Outline(NamedTuple):
    """A request with its messages still unread. `tools` is None if the log holds no list."""

    request: Request
    system: str
    system_seq: int | None
    tools: list[dict[str, Any]] | None
    seqs: list[int]
    context: list[int] | None  # `seqs` with the system messages before them, unless the log lists members.


def count_requests(db: sqlite3.Connection, session_id: int) -> int:
    return int(db.execute(f"SELECT count(*) FROM {_OWN}", {"session": session_id}).fetchone()[0])


def list_requests(db: sqlite3.Connection, session_id: int, limit: int = -1, offset: int = 0) -> list[Request]:
    (ranks,) = db.execute(f"SELECT json_group_array({_RANK}) FROM {_OWN}", {"session": session_id}).fetchone()
    chosen = sorted(json.loads(ranks))[offset : None if limit < 0 else offset + limit]
    return [_request(db, session_id, rank, number) for number, rank in enumerate(chosen, offset + 1)]


def find_request(db: sqlite3.Connection, reader: EventReader, session_id: int, number: int) -> Request:
    if found := number >= 1 and list_requests(db, session_id, 1, number - 1):
        return found[0]
    total = count_requests(db, session_id)
    raise NotFoundError(f"{reader.about.name} has {total} requests, so there is no request {number}.")


def previous_request(db: sqlite3.Connection, session_id: int, request: Request) -> Request | None:
    """The last one before it that had the same purpose."""
    rank = (cut_of(request) << 31) + request.seq
    return _last(
        db, session_id, f"purpose = :purpose AND {_RANK} < :rank", purpose=request.purpose, rank=rank
    )


def last_request_holding(db: sqlite3.Connection, session_id: int, seq: int) -> Request | None:
    """The last step that sent this event."""
    cut = f"coalesce(cut, {END_OF_LOG})"
    held = f"""purpose = 'step' AND (header = :seq OR iif(members IS NULL,
        EXISTS (SELECT 1 FROM spans WHERE event_id = (:session << 32) + :seq
                AND entered < {cut} AND coalesce(departed, {END_OF_LOG}) >= {cut}),
        :seq IN (SELECT value FROM json_each(members))))"""
    return _last(db, session_id, held, seq=seq)


def cut_of(request: Request) -> int:
    return END_OF_LOG if request.cut is None else request.cut


def context_before(db: sqlite3.Connection, session_id: int, cut: int | None) -> list[int]:
    """The seqs in the context just before `cut`, in the order that the model saw them."""
    rows = db.execute(
        "SELECT event_id - ?1 FROM spans WHERE event_id BETWEEN ?1 AND ?2"
        " AND entered < ?3 AND (departed >= ?3 OR departed IS NULL) ORDER BY position, entered DESC",
        (event_id(session_id, 0), session_range(session_id)[1], END_OF_LOG if cut is None else cut),
    )
    return [seq for (seq,) in rows]


def outline(
    db: sqlite3.Connection,
    reader: EventReader,
    session_id: int,
    request: Request,
    later: Outline | None = None,
) -> Outline:
    """The outline of a `later` request can save reading a long context twice."""
    header, members = db.execute(
        "SELECT header, members FROM requests WHERE id = ?", (event_id(session_id, request.seq),)
    ).fetchone()
    context = _rewound(db, session_id, later, cut_of(request)) if later and members is None else None
    if context is None:
        held = context_before(db, session_id, request.cut) if members is None else json.loads(members)
        context, forgotten = _with_text(db, reader, session_id, held)
        if forgotten:
            note = f"{forgotten} of its messages were erased with `hindlog forget`."
            request = request._replace(note=" ".join(filter(None, [request.note, note])))
    system, system_seq, tools, seqs = "", None, None, context.copy()
    for settings in reader.these({header} - {None}, with_tools=True):
        system, system_seq = "".join(part.text for part in settings.parts if part.kind == "system"), header
        tools = next((_tools(part.text) for part in settings.parts if part.kind == "tools"), None)
        if header in seqs and all(part.kind in ("system", "tools") for part in settings.parts):
            seqs.remove(header)
    while seqs and (first := next(reader.these(seqs[:1]))).role == "system":
        system, system_seq = "".join(part.text for part in first.parts), seqs.pop(0)
    return Outline(request, system, system_seq, tools, seqs, context if members is None else None)


def _with_text(
    db: sqlite3.Connection, reader: EventReader, session_id: int, seqs: list[int]
) -> tuple[list[int], int]:
    """Those of these events that hold text, and how many of the others were forgotten."""
    rows = db.execute(
        "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM parts WHERE event_id = ? + value)",
        (json.dumps(seqs), event_id(session_id, 0)),
    )
    empty = {seq for (seq,) in rows}
    return [seq for seq in seqs if seq not in empty], len(empty) - len(list(reader.these(empty)))


def _rewound(db: sqlite3.Connection, session_id: int, later: Outline, cut: int) -> list[int] | None:
    """The context before `cut`, if it has only grown from there to the later request."""
    if later.context is None:
        return None
    moves = db.execute(
        "SELECT event_id - ?1, departed <= ?4 FROM spans WHERE event_id BETWEEN ?1 AND ?2"
        " AND (entered BETWEEN ?3 AND ?4 OR departed BETWEEN ?3 AND ?4)",
        (event_id(session_id, 0), session_range(session_id)[1], cut, cut_of(later.request) - 1),
    ).fetchall()
    entered = {seq for seq, _ in moves}
    return None if any(left for _, left in moves) else [seq for seq in later.context if seq not in entered]


def read_messages(reader: EventReader, sent: Outline, seqs: list[int]) -> list[Event]:
    """Some of a request's messages, in the order given."""
    events = {event.seq: event for event in reader.these(seqs)}
    if sent.system_seq in events:  # One event can hold both the system prompt and a message.
        both = events[sent.system_seq]
        events[both.seq] = both._replace(parts=[part for part in both.parts if part.kind != "system"])
    return [events[seq] for seq in seqs]


def build_prompt(db: sqlite3.Connection, session_id: int, number: int, reveal: bool = False) -> Prompt:
    reader = EventReader(db, session_id, reveal)
    sent = outline(db, reader, session_id, find_request(db, reader, session_id, number))
    return Prompt(sent.request, sent.system, sent.tools or [], read_messages(reader, sent, sent.seqs))


def _last(db: sqlite3.Connection, session_id: int, condition: str, **values: object) -> Request | None:
    values["session"] = session_id
    (rank,) = db.execute(f"SELECT max({_RANK}) FROM {_OWN} AND {condition}", values).fetchone()
    if rank is None:
        return None
    (number,) = db.execute(f"SELECT count(*) FROM {_OWN} AND {_RANK} <= {rank}", values).fetchone()
    return _request(db, session_id, rank, number)


def _request(db: sqlite3.Connection, session_id: int, rank: int, number: int) -> Request:
    row = db.execute(
        "SELECT purpose, model, seq, cut, input_tokens, cached_tokens, output_tokens, note"
        " FROM requests WHERE id = ?",
        (event_id(session_id, rank % END_OF_LOG),),
    ).fetchone()
    return Request(number, *row)


def _tools(text: str) -> list[dict[str, Any]]:
    try:
        return [tool for tool in json.loads(text) if isinstance(tool, dict)]
    except (ValueError, TypeError):
        return []
