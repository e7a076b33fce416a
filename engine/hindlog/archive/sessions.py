"""Lists and describes sessions."""

import json
import sqlite3
from typing import Any, NamedTuple

from hindlog.archive.filters import Filters, session_conditions
from hindlog.archive.keys import within_session
from hindlog.archive.references import short_name


class Session(NamedTuple):
    id: str
    agent: str
    name: str  # A short id that every command accepts.
    title: str
    title_source: str
    project: str | None
    parent: str | None
    relation: str | None
    playthrough: str | None
    character: str | None
    created: int
    updated: int
    inherited_below: int
    path: str
    log_gone: bool
    input_tokens: int
    output_tokens: int


_COLUMNS = """
    s.session, s.agent, s.title, s.title_source, s.project, s.parent, s.relation, s.playthrough, s.character,
    s.created, s.updated, s.inherited_below, s.path,
    NOT EXISTS (SELECT 1 FROM logs WHERE path = s.path AND session_id = s.id),
    (SELECT json_array(total(input_tokens), total(output_tokens)) FROM usage WHERE session_id = s.id)"""


def list_sessions(
    db: sqlite3.Connection, filters: Filters, limit: int | None = None, offset: int = 0
) -> list[Session]:
    conditions, values = session_conditions(filters)
    if filters.until is not None:
        conditions, values = f"{conditions} AND s.created <= ?", [*values, filters.until]
    chosen = f"SELECT * FROM sessions s WHERE {conditions} ORDER BY updated DESC, session LIMIT ? OFFSET ?"
    rows = db.execute(
        f"SELECT {_COLUMNS} FROM ({chosen}) s", [*values, -1 if limit is None else limit, offset]
    )
    return [_session(db, row) for row in rows]


def describe_session(db: sqlite3.Connection, session_id: int) -> Session:
    return list_sessions(db, Filters(session_id=session_id))[0]


def _session(db: sqlite3.Connection, row: tuple[Any, ...]) -> Session:
    stored = Session._make((*row[:2], "", *row[2:-1], *map(int, json.loads(row[-1]))))
    name = short_name(db, stored.id, stored.created)
    return stored._replace(
        name=name,
        title=stored.title or name,
        title_source=stored.title_source or "id",
        log_gone=bool(stored.log_gone),
    )


def session_folder(db: sqlite3.Connection, agent: str, session: str) -> str | None:
    row = db.execute(
        "SELECT project FROM sessions WHERE session = ? AND agent = ?", (session, agent)
    ).fetchone()
    return row[0] if row else None


def last_compaction(db: sqlite3.Connection, agent: str, session: str) -> int | None:
    """The time of the event at which the context was last compacted, or of the nearest one before it."""
    row = db.execute(
        "SELECT (SELECT max(time, 1) FROM events WHERE id BETWEEN s.id << 32 AND (s.id << 32) + ("
        f" SELECT max(departed) FROM spans WHERE {within_session('event_id', 's.id')} AND"
        " reason = 'compacted'"
        ") ORDER BY id DESC LIMIT 1) FROM sessions s WHERE session = ? AND agent = ? AND NOT staged",
        (session, agent),
    ).fetchone()
    return row[0] if row else None
