"""Works out which logs have changed since they were read, from file times alone."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hindlog.archive.text_store import get_meta, set_meta
from hindlog.config import Settings
from hindlog.paths import is_within
from hindlog.sources.discovery import Findings, LogFile, note_log, signature
from hindlog.sources.names import NOTE, NOTES_ROOT, REMOVED_FOLDER, default_roots

SWEEP_SECONDS = 60
_RECENT = 256


class Backlog(NamedTuple):
    changed: list[LogFile]
    vanished: list[str]
    findings: Findings
    unread_bytes: int


def all_roots(db: sqlite3.Connection, home: Path, settings: Settings) -> list[str]:
    remembered = [path for (path,) in db.execute("SELECT path FROM sources")]
    roots = {*remembered, NOTES_ROOT, str(home / REMOVED_FOLDER)}
    if settings.ingest.default_roots:
        roots.update(default_roots())
    if settings.snapshot.files:
        from hindlog.sources.note_files import list_notes

        notes = list_notes(settings.snapshot.files, settings.snapshot.dir_depth)
        roots.update(NOTE + note.path for note in notes if not note.fault)
    return sorted(roots)


def sweep(db: sqlite3.Connection, roots: list[str]) -> Backlog:
    """Look at every log under the roots."""
    findings = Findings()
    for root in roots:
        findings.add(root)
    return _compare(findings, db.execute("SELECT path, signature, progress FROM logs"), roots)


def rescan(db: sqlite3.Connection, changed: Iterable[str], roots: list[str]) -> Backlog:
    """Look at the folders that hold these paths, and at any subfolder of theirs that is new."""
    findings, known = Findings(), _KnownFolders(db)
    for place in sorted(filter(None, {_listed_place(db, path, roots) for path in changed})):
        findings.add(place, known)
    rows = db.execute(
        "SELECT path, signature, progress FROM logs WHERE path IN (SELECT value FROM json_each(?))",
        (json.dumps(list(findings.logs)),),
    ).fetchall()
    for folder in findings.folders:
        prefix = os.path.join(folder, "")
        below = db.execute(
            "SELECT path, signature, progress FROM logs WHERE path > ? AND path < ?",
            (prefix, prefix + "\U0010ffff"),
        )
        rows += [row for row in below if row[0] not in findings.logs and os.path.dirname(row[0]) == folder]
    return _compare(findings, rows, [])


def recently_changed(db: sqlite3.Connection, roots: list[str]) -> set[str]:
    """The places that have changed among those where work goes on: projects' folders and recent logs."""
    notes = {log.path: log.signature for log in map(note_log, roots) if log}
    stored = db.execute(
        "SELECT path, signature FROM logs WHERE path BETWEEN ?1 AND ?1 || char(1114111)", (NOTE,)
    )
    places = set() if notes == dict(stored) else {NOTES_ROOT}  # No such file: it calls for a full sweep.
    folders = db.execute(
        "SELECT path, modified FROM folders WHERE near_root"
        " UNION SELECT * FROM (SELECT path, modified FROM folders ORDER BY modified DESC LIMIT ?)",
        (_RECENT,),
    )
    for path, modified in folders:
        try:
            if os.stat(path).st_mtime_ns != modified:
                places.add(path)
        except OSError:
            continue
    for path, known in db.execute(
        "SELECT path, signature FROM logs ORDER BY modified DESC LIMIT ?", (_RECENT,)
    ):
        if (
            not path.startswith(NOTE)
            and signature(path) != known
            and any(is_within(path, root) for root in roots)
        ):
            places.add(path)
    known_folders = _KnownFolders(db)
    unknown = (root for root in roots if root not in known_folders and os.path.exists(root))
    return places | {root for root in unknown if not holds_logs(db, root)}


def holds_logs(db: sqlite3.Connection, path: str) -> bool:
    below = os.path.join(path, "")
    query = "SELECT 1 FROM logs WHERE path = ? OR path BETWEEN ? AND ?"
    return db.execute(query, (path, below, below + "\U0010ffff")).fetchone() is not None


def _listed_place(db: sqlite3.Connection, path: str, roots: list[str]) -> str | None:
    """The nearest folder that a sweep lists, or else the root. A log may be a folder or lie in a zip."""
    known = _KnownFolders(db)
    while path not in known and path not in roots:
        if path == (path := os.path.dirname(path)):
            return None
    return path


def any_gone(paths: Iterable[str]) -> bool:
    """What has gone may have moved, or taken other logs with it; only a full sweep can tell."""
    return not all(map(os.path.lexists, paths))


def sweep_is_due(db: sqlite3.Connection) -> bool:
    return not 0 <= time.time() - (get_meta(db, "swept") or 0) < SWEEP_SECONDS


def note_folders(db: sqlite3.Connection, backlog: Backlog, roots: list[str], full_sweep: bool) -> None:
    """Remember the folders' times, once all that they held has been read."""
    folders = backlog.findings.folders
    if full_sweep:
        known = dict(db.execute("SELECT path, modified FROM folders"))
        db.executemany(
            "DELETE FROM folders WHERE path = ?", [(path,) for path in known.keys() - folders.keys()]
        )
        folders = dict(folders.items() - known.items())
        set_meta(db, "swept", time.time())
    db.executemany(
        "INSERT OR REPLACE INTO folders VALUES (?, ?, ?)",
        [
            (path, modified, path in roots or os.path.dirname(path) in roots)
            for path, modified in folders.items()
        ],
    )


def _compare(
    findings: Findings, rows: Iterable[tuple[str, str | None, int | None]], roots: list[str]
) -> Backlog:
    changed, vanished = dict(findings.logs), []
    unread = sum(log.size for log in changed.values())
    for path, known, progress in rows:
        if log := changed.get(path):
            if log.signature == known:
                del changed[path]
                unread -= log.size
            elif progress and progress < log.size:
                unread -= progress
        elif any(is_within(path, place) for place in findings.unreadable if place not in findings.folders):
            continue  # Out of sight is not gone.
        elif not roots or any(is_within(path, root) for root in roots):
            vanished.append(path)
    return Backlog(sorted(changed.values(), key=lambda log: log.modified), vanished, findings, unread)


class _KnownFolders:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __contains__(self, path: object) -> bool:
        return self._db.execute("SELECT 1 FROM folders WHERE path = ?", (path,)).fetchone() is not None
