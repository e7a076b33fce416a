"""Reads a backlog into the archive. The caller holds the writer's lock."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing

from hindlog.archive.ingesting.backlog import Backlog
from hindlog.archive.ingesting.copies import delete_session, merge_staged
from hindlog.archive.ingesting.encoding import Job
from hindlog.archive.ingesting.namings import apply_namings
from hindlog.archive.ingesting.policy import load_policy
from hindlog.archive.ingesting.pool import decode
from hindlog.archive.ingesting.writer import Writer
from hindlog.archive.text_store import delete_unused
from hindlog.config import Settings
from hindlog.database import transaction
from hindlog.sources.discovery import LogFile

Progress = Callable[[int, int], None]

_COMMIT_SECONDS = 2.0


def read_backlog(
    db: sqlite3.Connection, settings: Settings, backlog: Backlog, progress: Progress | None
) -> tuple[int, int]:
    """Returns how many sessions and events were added or changed."""
    db.execute("PRAGMA cache_size = -32000")
    db.execute("PRAGMA journal_size_limit = 8000000")
    writer, policy = Writer(db), load_policy(db, settings)
    with transaction(db):
        for path in backlog.vanished:
            writer.maybe_unused_texts |= _forget_log(db, path)
    jobs = [_job(db, log) for log in backlog.changed]
    behind = {job.log.path: job.log.size - job.unread_bytes for job in jobs}
    total, read = sum(job.unread_bytes for job in jobs), 0
    with closing(decode(policy, jobs)) as pieces, transaction(db):
        commit_at = time.monotonic() + _COMMIT_SECONDS
        for piece in pieces:
            writer.write(piece)
            if time.monotonic() > commit_at:
                db.commit()
                db.execute("BEGIN IMMEDIATE")
                commit_at = time.monotonic() + _COMMIT_SECONDS
            if progress:
                read += piece.progress - behind[piece.log.path]
                behind[piece.log.path] = piece.progress
                progress(read, total)
        delete_unused(db, writer.maybe_unused_texts | merge_staged(db))
        renamed = apply_namings(db, policy) if writer.namings_are_due else 0
    return len(writer.changed_sessions) or renamed, writer.changed_events


def _job(db: sqlite3.Connection, log: LogFile) -> Job:
    cursor, progress = db.execute(
        "SELECT c.cursor, l.progress FROM logs l JOIN cursors c ON c.log_id = l.id WHERE l.path = ?",
        (log.path,),
    ).fetchone() or (None, 0)
    return Job(log, cursor, log.size - progress if cursor and progress < log.size else log.size)


def _forget_log(db: sqlite3.Connection, path: str) -> set[int]:
    """A session stays, and its other copies are read again, since one may now own it. A note goes."""
    log_id, session_id = db.execute("SELECT id, session_id FROM logs WHERE path = ?", (path,)).fetchone()
    db.execute("DELETE FROM cursors WHERE log_id = ?", (log_id,))
    db.execute("DELETE FROM logs WHERE id = ?", (log_id,))
    owned = db.execute(
        "SELECT keeps_dropped_text FROM sessions WHERE id = ? AND path = ?", (session_id, path)
    ).fetchone()
    if owned == (False,):
        return delete_session(db, session_id)
    if owned:
        db.execute("UPDATE logs SET signature = NULL WHERE session_id = ?", (session_id,))
    return set()
