"""The facts about an archive that `doctor` judges."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from hindlog.archive.ingesting.backlog import sweep
from hindlog.archive.ingesting.mirror import Mirror, Problem
from hindlog.database import connect
from hindlog.sources.names import NOTES_ROOT, REMOVED_FOLDER


class Health(NamedTuple):
    damage: list[str]
    index_damage: list[str]
    roots: list[str]
    logs: int
    problems: list[Problem]
    unread: list[Problem]
    unfinished: list[Problem]


def examine(db: sqlite3.Connection, mirror: Mirror, thorough: bool) -> Health:
    roots = mirror.roots()
    backlog = sweep(db, roots)
    problems = [*mirror.problems(), *map(Problem._make, backlog.findings.unreadable.items())]
    troubled = {problem.path for problem in problems}
    tails = db.execute(
        "SELECT path, size - progress FROM logs WHERE signature IS NOT NULL AND progress < size"
    )
    return Health(
        damage=_faults(db, "SELECT * FROM pragma_quick_check WHERE quick_check != 'ok' LIMIT 5")
        if thorough
        else [],
        index_damage=_index_faults(db) if thorough else [],
        roots=[
            root
            for root in roots
            if not root.startswith(NOTES_ROOT) and os.path.basename(root) != REMOVED_FOLDER
        ],
        logs=len(backlog.findings.logs),
        problems=problems,
        unread=[
            Problem(log.path, "has changes that are not read yet")
            for log in backlog.changed
            if log.path not in troubled
        ],
        unfinished=[
            Problem(path, f"ends in {size:,} bytes of an unfinished write, which are read once it is whole")
            for path, size in tails
            if path not in troubled
        ],
    )


def _index_faults(db: sqlite3.Connection) -> list[str]:
    """FTS5's own check counts as a write, and would hold up an ingest. Reading every entry does not."""
    path = db.execute("PRAGMA database_list").fetchone()[2]
    with closing(connect(Path(path))) as reader:
        reader.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, texts_fts, row)")
        return _faults(
            reader,
            "SELECT 'the index and the stored texts differ' WHERE (SELECT total(doc) FROM words) < 0"
            " OR (SELECT count(*) FROM texts) != (SELECT count(*) FROM texts_fts)",
        )


def _faults(db: sqlite3.Connection, query: str) -> list[str]:
    try:
        return [fault for (fault,) in db.execute(query)]
    except sqlite3.DatabaseError as error:
        return [str(error)]
