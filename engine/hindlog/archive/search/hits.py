"""What a search returns."""

import sqlite3
from typing import NamedTuple

from hindlog.archive.keys import event_id
from hindlog.archive.references import reference, short_name
from hindlog.archive.search.places import Place
from hindlog.text.matching import Span
from hindlog.text.snippets import Snippet


class Hit(NamedTuple):
    session: str
    seq: int
    surface: str
    kind: str
    snippet: str
    score: float
    partial: bool
    replaced_by: int | None
    copies: int  # How many places under the filters hold this very text.
    highlights: list[Span]
    ref: str
    name: str
    title: str
    agent: str
    project: str | None
    time: int
    reason: str | None  # Why a shadowed event left the context.
    summary: int | None  # What stands for a shadowed event in the context now.


class SearchResult(NamedTuple):
    hits: list[Hit]
    complete: bool = True
    more: bool = False
    note: str | None = None


def make_hit(
    db: sqlite3.Connection, place: Place, snippet: Snippet, score: float, partial: bool, copies: int
) -> Hit:
    seq, message_id, surface, reason, replaced_by, session, created, agent, project = db.execute(
        "SELECT e.seq, e.message_id, e.surface, e.reason, e.replaced_by, s.session,"
        " s.created, s.agent, s.project"
        " FROM events e JOIN sessions s ON s.id = e.session_id WHERE e.id = ?",
        (place.event_id,),
    ).fetchone()
    name = short_name(db, session, created)
    return Hit(
        *(session, seq, surface, place.kind, snippet.text, round(score, 4), partial, replaced_by, copies),
        highlights=snippet.highlights,
        ref=reference(name, seq, message_id, place.time),
        name=name,
        title=place.title or name,
        agent=agent,
        project=project,
        time=place.time,
        reason=reason,
        summary=None if replaced_by is None else _heir(db, place.session_id, replaced_by),
    )


def _heir(db: sqlite3.Connection, session_id: int, seq: int) -> int | None:
    """Follow the replacements to the one that is still in the context."""
    row = db.execute(
        "WITH RECURSIVE chain (seq, surface, replaced_by) AS ("
        " SELECT seq, surface, replaced_by FROM events WHERE id = ?1 + ?2 UNION"
        " SELECT e.seq, e.surface, e.replaced_by FROM chain JOIN events e ON e.id = ?1 + chain.replaced_by)"
        " SELECT seq FROM chain WHERE surface = 'current'",
        (event_id(session_id, 0), seq),
    ).fetchone()
    return row[0] if row else None
