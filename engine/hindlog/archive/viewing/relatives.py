"""The sessions that one is tied to: its parent, its forks and subagents, and its playthrough."""

import sqlite3
from typing import NamedTuple

from hindlog.archive.references import short_name


class Relative(NamedTuple):
    name: str
    title: str


def find_relatives(db: sqlite3.Connection, session_id: int) -> dict[str, list[Relative]]:
    """By what each is to this session: parent, fork, subagent, playthrough, played or character."""
    rows = db.execute(
        """SELECT CASE
            WHEN o.agent = s.agent AND o.session = s.parent THEN 'parent'
            WHEN o.agent = s.agent AND o.parent = s.session THEN coalesce(o.relation, 'fork')
            WHEN o.playthrough = s.playthrough AND o.agent = 'tavern' THEN 'playthrough'
            WHEN o.playthrough = s.playthrough THEN 'played'
            WHEN o.character = s.character AND o.project = s.project THEN 'character'
        END AS tie, o.session, o.created, o.title
        FROM sessions s, sessions o WHERE s.id = ? AND o.id != s.id AND NOT o.staged AND tie IS NOT NULL
        ORDER BY o.created, o.session""",
        (session_id,),
    )
    relatives: dict[str, list[Relative]] = {}
    for tie, session, created, title in rows.fetchall():
        name = short_name(db, session, created)
        relatives.setdefault(tie, []).append(Relative(name, title or name))
    return relatives
