"""Writes pieces. A log's cursor goes into the same transaction as its rows, so a kill loses nothing."""

import json
import sqlite3

from hindlog.archive.ingesting.copies import delete_session, drop_redundant_parts
from hindlog.archive.ingesting.encoding import Piece
from hindlog.archive.keys import event_id
from hindlog.archive.text_store import store_secrets, store_texts
from hindlog.sources.records import SessionInfo


class Writer:
    """No statement of the usual path may need a statement journal: FTS5 would flush its buffer for it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.changed_sessions: set[tuple[str, str, str]] = set()
        self.changed_events = 0
        self._new_sessions: set[int] = set()
        self.namings_are_due = False
        self.maybe_unused_texts: set[int] = set()

    def write(self, piece: Piece) -> None:
        db, log = self._db, piece.log
        row = db.execute("SELECT id, session_id FROM logs WHERE path = ?", (log.path,)).fetchone()
        log_id, session_id = row or (
            db.execute("INSERT INTO logs (path) VALUES (?)", (log.path,)).lastrowid,
            None,
        )
        problems = json.dumps(piece.problems) if piece.problems else None
        if piece.failed:
            db.execute(
                "UPDATE logs SET signature = NULL, modified = ?, problems = ? WHERE id = ?",
                (log.modified, problems, log_id),
            )
            return
        if piece.fresh:
            self.namings_are_due = True
            self._abandon_staged(session_id)
            session_id = self._add_session(piece.session, log.path) if piece.session else None
        if piece.session and session_id is not None:
            self._write_session(session_id, piece.session, piece)
        db.execute(
            "UPDATE OR FAIL logs SET session_id = ?, signature = ?, modified = ?, size = ?, progress = ?,"
            " names_others = ?, problems = ? WHERE id = ?",
            (
                session_id,
                log.signature if piece.done else None,
                log.modified,
                log.size,
                piece.progress,
                piece.names_others,
                problems,
                log_id,
            ),
        )
        db.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?)", (log_id, piece.cursor))

    def _abandon_staged(self, session_id: int | None) -> None:
        if (
            session_id
            and self._db.execute("SELECT 1 FROM sessions WHERE id = ? AND staged", (session_id,)).fetchone()
        ):
            self.maybe_unused_texts |= delete_session(self._db, session_id)

    def _add_session(self, session: SessionInfo, path: str) -> int | None:
        identity = (session.id, session.agent, session.incarnation)
        known = self._db.execute(
            "SELECT 1 FROM sessions WHERE session = ? AND agent = ? AND incarnation = ?", identity
        ).fetchone()
        return self._db.execute(
            "INSERT INTO sessions (session, agent, incarnation, path, playthrough, character,"
            " keeps_dropped_text, staged) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *identity,
                path,
                session.playthrough,
                session.character,
                session.keeps_dropped_text,
                known is not None,
            ),
        ).lastrowid

    def _write_session(self, session_id: int, session: SessionInfo, piece: Piece) -> None:
        db, base = self._db, event_id(session_id, 0)
        db.execute(
            "UPDATE sessions SET project = ?, parent = ?, relation = ?, created = ?, updated = ?,"
            " inherited_below = ?, generation = ?, length = ? WHERE id = ?",
            (
                *(session.project, session.parent, session.relation, session.created, session.updated),
                *(session.inherited_below, session.generation, session.length, session_id),
            ),
        )
        if piece.title:
            db.execute(
                "UPDATE sessions SET title = ?1, title_source = ?2, title_rank = ?3"
                " WHERE id = ?4 AND title_rank <= ?3",
                (*piece.title, session_id),
            )
        for seq in piece.retractions:
            self._retract(base + seq)
        ids = store_texts(db, (part[-1] for part in piece.parts), piece.texts)
        store_secrets(db, piece.secrets)
        db.executemany(f"INSERT INTO events VALUES ({base} + ?{', ?' * 8})", piece.events)
        db.executemany(
            "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)",
            [
                (base + seq, at, kind, tool, call, ids[digest])
                for seq, at, kind, tool, call, digest in piece.parts
            ],
        )
        db.executemany(
            "UPDATE events SET surface = ?, reason = ?, replaced_by = ? WHERE id = ?",
            [(*label, base + seq) for *label, seq in piece.relabels],
        )
        db.executemany(
            "UPDATE OR FAIL spans SET departed = ?, reason = ?, replaced_by = ?"
            " WHERE event_id = ? AND departed IS NULL",
            [(*departure, base + seq) for seq, *departure in piece.departures],
        )
        db.executemany(f"INSERT OR REPLACE INTO spans VALUES ({base} + ?, ?, ?, ?, ?, ?)", piece.spans)
        db.executemany(f"INSERT OR REPLACE INTO requests VALUES ({base} + ?{', ?' * 10})", piece.requests)
        if not piece.fresh:
            drop_redundant_parts(db, session_id, ids.values())
        if piece.fresh:
            self._new_sessions.add(session_id)
        self.changed_events += len(piece.events) + (
            0 if session_id in self._new_sessions else len(piece.relabels)
        )
        if piece.fresh or piece.events or piece.relabels or piece.title:
            self.changed_sessions.add((session.id, session.agent, session.incarnation))

    def _retract(self, event: int) -> None:
        texts = self._db.execute("SELECT text_id FROM parts WHERE event_id = ?", (event,))
        self.maybe_unused_texts.update(text_id for (text_id,) in texts)
        self._db.execute("DELETE FROM parts WHERE event_id = ?", (event,))
        self._db.execute("DELETE FROM events WHERE id = ?", (event,))
