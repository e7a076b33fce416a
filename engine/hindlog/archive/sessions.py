"""Lists and describes sessions."""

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


_SESSIONS = f"""
    SELECT s.session, s.agent, s.title, s.title_source, s.project, s.parent, s.relation, s.playthrough,
           s.character, s.created, s.updated, s.inherited_below, s.path,
           NOT EXISTS (SELECT 1 FROM logs WHERE path = s.path AND session_id = s.id),
           coalesce(sum(r.input_tokens), 0), coalesce(sum(r.output_tokens), 0)
    FROM chosen s LEFT JOIN requests r ON {within_session("r.id", "s.id")} AND r.seq >= s.inherited_below
    GROUP BY s.id ORDER BY s.updated DESC, s.session"""


def list_sessions(db: sqlite3.Connection, filters: Filters, limit: int | None = None) -> list[Session]:
    conditions, values = session_conditions(filters)
    if filters.until is not None:
        conditions, values = f"{conditions} AND s.created <= ?", [*values, filters.until]
    chosen = f"SELECT * FROM sessions s WHERE {conditions} ORDER BY updated DESC, session LIMIT ?"
    rows = db.execute(f"WITH chosen AS ({chosen}) {_SESSIONS}", [*values, -1 if limit is None else limit])
    return [_session(db, row) for row in rows]


def describe_session(db: sqlite3.Connection, session_id: int) -> Session:
    return list_sessions(db, Filters(session_id=session_id))[0]


def _session(db: sqlite3.Connection, row: tuple[Any, ...]) -> Session:
    stored = Session._make((*row[:2], "", *row[2:]))
    name = short_name(db, stored.id, stored.created)
    return stored._replace(
        name=name,
        title=stored.title or name,
        title_source=stored.title_source or "id",
        log_gone=bool(stored.log_gone),
    )
