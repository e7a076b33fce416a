"""Applies what some logs say about sessions that others hold: their titles, and their playthroughs."""

import json
import sqlite3
from contextlib import suppress

from hindlog.archive.ingesting.encoding import Encoder
from hindlog.archive.ingesting.policy import Policy
from hindlog.archive.text_store import store_secrets
from hindlog.sources.formats import read_namings
from hindlog.sources.records import Naming


def apply_namings(db: sqlite3.Connection, policy: Policy) -> int:
    """Either side may arrive first, so this runs whenever one does. Returns how many titles changed."""
    namings: list[tuple[Naming, str]] = []
    for (path,) in db.execute("SELECT path FROM logs WHERE names_others ORDER BY path").fetchall():
        with suppress(OSError):
            namings += [(naming, path) for naming in read_namings(path)]
    if not namings:
        return 0
    encoder, renamed = Encoder(policy), 0
    chosen: dict[tuple[str, str], Naming] = {}
    for naming, path in sorted(namings, key=lambda each: each[0].precedence):
        winner = chosen.setdefault((naming.agent, naming.session), naming)
        if winner.playthrough != naming.playthrough:
            _report(db, path, f"claims session {naming.session}, which belongs to {winner.playthrough}")
    for naming in chosen.values():
        sessions = db.execute(
            "SELECT id, incarnation FROM sessions WHERE session = ? AND agent = ?",
            (naming.session, naming.agent),
        )
        for session_id, incarnation in sessions.fetchall():
            if naming.playthrough:
                db.execute(
                    "UPDATE sessions SET playthrough = ? WHERE id = ?", (naming.playthrough, session_id)
                )
            if (
                policy.session_hash(naming.agent, naming.session, incarnation)
                not in policy.forgotten_sessions
            ):
                renamed += db.execute(
                    "UPDATE sessions SET title = ?1, title_source = ?2, title_rank = ?3"
                    " WHERE id = ?4 AND title_rank <= ?3 AND title IS NOT ?1",
                    (encoder.one_line(naming.title.text), *naming.title[1:], session_id),
                ).rowcount
    store_secrets(db, encoder.scrubber.take_secrets())
    return renamed


def _report(db: sqlite3.Connection, path: str, problem: str) -> None:
    (stored,) = db.execute("SELECT coalesce(problems, '[]') FROM logs WHERE path = ?", (path,)).fetchone()
    problems = list(dict.fromkeys([*json.loads(stored), problem]))
    db.execute("UPDATE logs SET problems = ? WHERE path = ?", (json.dumps(problems), path))
