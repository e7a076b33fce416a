"""Merges two readings of one session: a rewritten, moved or migrated log, or a copy of it.

One reading owns the session. Text that only the other holds is kept, in events with seqs below zero.
"""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from hindlog.archive.keys import event_id, session_range
from hindlog.sources.records import GAP, SHADOWED, UNKNOWN

_READING = """
    SELECT s.id, s.path, s.generation, s.length, l.id IS NOT NULL, s.keeps_dropped_text
    FROM sessions s LEFT JOIN logs l ON l.path = s.path AND l.session_id = s.id WHERE s.id = ?"""


class _Reading(NamedTuple):
    session_id: int
    path: str
    generation: int
    length: int
    has_log: bool
    keeps_dropped_text: bool

    def rank(self) -> tuple[int, int, bool, str]:
        return self.generation, self.length, self.has_log, self.path


def merge_staged(db: sqlite3.Connection) -> set[int]:
    """Settle every finished second reading. Returns the texts that may have lost their last use."""
    unused: set[int] = set()
    staged = db.execute(
        "SELECT s.id, s.session, s.agent, s.incarnation, l.id, l.signature FROM sessions s"
        " LEFT JOIN logs l ON l.session_id = s.id WHERE s.staged ORDER BY s.path"
    ).fetchall()
    for session_id, *identity, log_id, signature in staged:
        if log_id is None:
            unused |= delete_session(db, session_id)
        elif signature is not None:
            owner = db.execute(
                "SELECT id FROM sessions WHERE session = ? AND agent = ? AND incarnation = ? AND NOT staged",
                identity,
            ).fetchone()
            if owner:
                old, new = (
                    _Reading(*db.execute(_READING, (id_,)).fetchone()) for id_ in (owner[0], session_id)
                )
                unused |= _merge(db, old, new)
            db.execute("UPDATE sessions SET staged = 0 WHERE id = ?", (session_id,))
    return unused


def _merge(db: sqlite3.Connection, old: _Reading, new: _Reading) -> set[int]:
    rewritten = old.path == new.path
    winner, loser = (new, old) if rewritten or new.rank() > old.rank() else (old, new)
    if winner is new and _renumbers(db, old, new):
        db.execute("UPDATE sessions SET renumbered = 1 WHERE id = ?", (new.session_id,))
    kept = winner.keeps_dropped_text and _keep_unique_text(db, loser.session_id, winner.session_id)
    if kept and loser.has_log and loser.generation == winner.generation:
        problem = f"is a copy that diverges from {winner.path}; the text that only it holds is kept"
        db.execute(
            "UPDATE logs SET problems = json_insert(coalesce(problems, '[]'), '$[#]', ?) WHERE path = ?",
            (problem, loser.path),
        )
    # A copy has no rows of its own to append to: when it changes it is read anew.
    db.execute(
        "DELETE FROM cursors WHERE log_id IN (SELECT id FROM logs WHERE session_id = ?)", (loser.session_id,)
    )
    if rewritten:  # One of the copies may now be the longest.
        db.execute("UPDATE logs SET signature = NULL WHERE session_id = ?", (loser.session_id,))
    db.execute("UPDATE logs SET session_id = ? WHERE session_id = ?", (winner.session_id, loser.session_id))
    return delete_session(db, loser.session_id)


def _renumbers(db: sqlite3.Connection, old: _Reading, new: _Reading) -> bool:
    (differs,) = db.execute(
        "SELECT (SELECT renumbered FROM sessions WHERE id = ?1) OR EXISTS ("
        " SELECT 1 FROM events a LEFT JOIN events b ON b.id = a.id + ((?2 - ?1) << 32)"
        " WHERE a.id BETWEEN ?3 AND ?4 AND a.surface != 'log-only'"
        " AND (b.id IS NULL OR a.message_id IS NOT b.message_id OR a.time != b.time))",
        (old.session_id, new.session_id, *session_range(old.session_id)),
    ).fetchone()
    return bool(differs)


def _keep_unique_text(db: sqlite3.Connection, loser: int, winner: int) -> int:
    """Move to the winner the parts whose text it lacks. Returns how many of them the loser's log held."""
    unique = db.execute(
        "SELECT event_id, position FROM parts WHERE event_id BETWEEN ? AND ?"
        " AND text_id NOT IN (SELECT text_id FROM parts WHERE event_id BETWEEN ? AND ?) ORDER BY event_id",
        (*session_range(loser), *session_range(winner)),
    ).fetchall()
    old_ids = sorted({old_id for old_id, _ in unique})
    (lowest,) = db.execute(
        "SELECT min(id) FROM events WHERE id BETWEEN ? AND ?", session_range(winner)
    ).fetchone()
    below = min(lowest or event_id(winner, 0), event_id(winner, 0))
    new_ids = {old_id: below - len(old_ids) + index for index, old_id in enumerate(old_ids)}
    # What a winner with a gap lacks may well be in the context still.
    has_gap = db.execute(
        "SELECT 1 FROM events WHERE id BETWEEN ? AND ? AND type = ?", (*session_range(winner), GAP)
    ).fetchone()
    label = (None, UNKNOWN) if has_gap else ("dropped", SHADOWED)
    db.executemany(
        "UPDATE events SET id = ?, replaced_by = NULL,"
        " reason = CASE surface WHEN 'current' THEN ? ELSE reason END,"
        " surface = CASE surface WHEN 'current' THEN ? ELSE surface END WHERE id = ?",
        [(new_id, *label, old_id) for old_id, new_id in new_ids.items()],
    )
    db.executemany(
        "UPDATE parts SET event_id = ? WHERE event_id = ? AND position = ?",
        [(new_ids[old_id], old_id, position) for old_id, position in unique],
    )
    return sum(old_id >= event_id(loser, 0) for old_id in old_ids)


def drop_redundant_parts(db: sqlite3.Connection, session_id: int, text_ids: Iterable[int]) -> None:
    """Text that a rewrite dropped is no longer kept apart once the log holds it again."""
    dropped = (session_range(session_id)[0], event_id(session_id, -1))
    if db.execute("SELECT 1 FROM events WHERE id BETWEEN ? AND ?", dropped).fetchone():
        db.execute(
            "DELETE FROM parts WHERE event_id BETWEEN ? AND ? AND +text_id IN (SELECT value"
            " FROM json_each(?))",
            (*dropped, json.dumps(list(text_ids))),
        )
        db.execute(
            "DELETE FROM events WHERE id BETWEEN ? AND ?"
            " AND NOT EXISTS (SELECT 1 FROM parts WHERE event_id = events.id)",
            dropped,
        )


def delete_session(db: sqlite3.Connection, session_id: int) -> set[int]:
    """Delete a session's rows. Returns the texts that it used."""
    ids = session_range(session_id)
    texts = {
        text_id for (text_id,) in db.execute("SELECT text_id FROM parts WHERE event_id BETWEEN ? AND ?", ids)
    }
    for table, column in (("parts", "event_id"), ("spans", "event_id"), ("events", "id"), ("requests", "id")):
        db.execute(f"DELETE FROM {table} WHERE {column} BETWEEN ? AND ?", ids)
    db.execute("DELETE FROM sessions WHERE id = ?", (session_id,))
    return texts
