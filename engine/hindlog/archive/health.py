"""The facts about an archive that `doctor` judges."""

import sqlite3
from typing import NamedTuple

from hindlog.archive.backlog import sweep
from hindlog.archive.mirror import Mirror, Problem
from hindlog.archive.text_store import get_meta


class Health(NamedTuple):
    damage: list[str]
    index_damage: list[str]
    roots: list[str]
    logs: int
    swept: float | None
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
        damage=_faults(db, "SELECT * FROM pragma_quick_check(5) WHERE quick_check != 'ok'")
        if thorough
        else [],
        index_damage=_faults(
            db,
            "SELECT 'the index and the stored texts differ'"
            " WHERE (SELECT count(*) FROM texts) != (SELECT count(*) FROM texts_fts)",
        )
        if thorough
        else [],
        roots=roots,
        logs=len(backlog.findings.logs),
        swept=get_meta(db, "swept"),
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


def _faults(db: sqlite3.Connection, query: str) -> list[str]:
    try:
        return [fault for (fault,) in db.execute(query)]
    except sqlite3.DatabaseError as error:
        return [str(error)]
