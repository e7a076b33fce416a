"""Erases sessions, old events or one text, and leaves tombstones so that no ingest brings them back."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hindlog.archive.erasing import clear_residue, drop_unused_secrets, revealed_texts, scrub_again
from hindlog.archive.filters import Filters, session_conditions
from hindlog.archive.ingesting.copies import delete_session
from hindlog.archive.ingesting.policy import FOR_EVER, Policy, load_policy
from hindlog.archive.keys import session_range, within_session
from hindlog.archive.references import short_name
from hindlog.archive.text_store import delete_unused, secret_originals, set_meta
from hindlog.config import load_settings
from hindlog.database import transaction
from hindlog.errors import InputError
from hindlog.sources.assembly import record_path
from hindlog.text.calls import readable_call
from hindlog.text.placeholders import reveal
from hindlog.text.scrubbing import FORGOTTEN, Erasure

SHORTEST_TEXT = 4


class Selection(NamedTuple):
    """Either a text, or the sessions that pass the filters, as far as they lie before a time."""

    filters: Filters
    before: int | None = None
    text: str | None = None


class Affected(NamedTuple):
    session: str
    name: str
    title: str
    events: int
    whole: bool


class Forgetting(NamedTuple):
    sessions: list[Affected]
    events: int
    shared_texts: int = 0  # Texts that also occur in sessions that stay, and so stay there.
    steward_records: int = 0
    memory_files: tuple[str, ...] = ()  # Those that hold the text. They are the user's, and are not changed.
    erased: bool = False
    residue: bool = False  # A reader kept old pages alive in the write-ahead log.


def plan(db: sqlite3.Connection, selection: Selection) -> Forgetting:
    if selection.text is not None:
        return _plan_text(db, _holders(db, text := _checked_text(db, selection.text)), text)
    return _plan_cuts(db, _cuts(db, selection))


def forget(db: sqlite3.Connection, home: Path, selection: Selection) -> Forgetting:
    settings = load_settings(home)
    with transaction(db):
        policy = load_policy(db, settings)
        if selection.text is not None:
            holders = _holders(db, text := _checked_text(db, selection.text))
            planned = _plan_text(db, holders, text)
            db.execute(
                "INSERT OR IGNORE INTO forgotten_texts VALUES (?, ?, ?, ?)", Erasure.of(text, policy.salt)
            )
            scrub_again(db, load_policy(db, settings), holders)
        else:
            planned = _plan_cuts(db, cuts := _cuts(db, selection))
            for session_id, kept_from in cuts.items():
                _cut(db, policy, session_id, kept_from)
        delete_unused(db, [id_ for (id_,) in db.execute("SELECT id FROM texts")])
        drop_unused_secrets(db)
        set_meta(db, "residue", "pages")
    for each in planned.sessions:
        if each.whole:
            record_path(home, each.session).unlink(missing_ok=True)
    return planned._replace(erased=True, residue=not clear_residue(db))


def _checked_text(db: sqlite3.Connection, text: str) -> str:
    """A placeholder stands for its secret."""
    text = reveal(text.strip(), secret_originals(db))
    encoded = text.encode("utf-8", "replace")
    if len(encoded) < SHORTEST_TEXT or text.lower() in FORGOTTEN:
        raise InputError(f"Give a text of at least {SHORTEST_TEXT} bytes that is no part of {FORGOTTEN}.")
    return encoded.decode()


def _holders(db: sqlite3.Connection, text: str) -> set[int]:
    wanted = text.encode().lower()
    return {
        text_id
        for text_id, _, original in revealed_texts(db)
        if wanted in original.encode().lower()
        or ("\\" in original and wanted in readable_call(original).encode().lower())
    }


def _plan_text(db: sqlite3.Connection, holders: set[int], text: str) -> Forgetting:
    counts = dict.fromkeys(
        (
            id_
            for (id_,) in db.execute("SELECT id FROM sessions WHERE instr(lower(title), lower(?))", (text,))
        ),
        0,
    )
    counts.update(
        db.execute(
            "SELECT e.session_id, count(DISTINCT e.id) FROM parts p JOIN events e ON e.id = p.event_id"
            " WHERE p.text_id IN (SELECT value FROM json_each(?)) GROUP BY 1",
            (json.dumps(list(holders)),),
        )
    )
    # A title may be the very text, and the plan is printed.
    affected = [_affected(db, id_, events, whole=False) for id_, events in counts.items()]
    return _summed(
        each._replace(title=each.name) if text.lower() in each.title.lower() else each for each in affected
    )


def _cuts(db: sqlite3.Connection, selection: Selection) -> dict[int, int]:
    """For each session, the time from which it is kept."""
    kept_from = FOR_EVER if selection.before is None else selection.before
    conditions, values = session_conditions(selection.filters)
    chosen = db.execute(
        f"SELECT id, session, agent FROM sessions s WHERE {conditions} AND s.created < ?",
        [*values, kept_from],
    ).fetchall()
    cuts = {session_id: kept_from for session_id, _, _ in chosen}
    forks: dict[tuple[str, str], list[tuple[int, str, int]]] = {}
    for agent, parent, *fork in db.execute(
        "SELECT agent, parent, id, session, coalesce((SELECT max(time) + 1 FROM events"
        " WHERE id BETWEEN s.id << 32 AND (s.id << 32) + s.inherited_below - 1), 0)"
        " FROM sessions s WHERE inherited_below AND NOT staged"
    ):
        forks.setdefault((agent, parent), []).append(tuple(fork))
    # A fork holds a copy of its parent's past, which has to go with the original.
    waiting = [(agent, session, kept_from) for _, session, agent in chosen]
    while waiting:
        agent, session, parent_kept_from = waiting.pop()
        for fork_id, fork, inherited_until in forks.pop((agent, session), ()):
            cuts[fork_id] = max(cuts.get(fork_id, 0), min(parent_kept_from, inherited_until))
            waiting.append((agent, fork, cuts[fork_id]))
    return cuts


def _plan_cuts(db: sqlite3.Connection, cuts: dict[int, int]) -> Forgetting:
    affected = []
    going: set[int] = set()
    for session_id, kept_from in cuts.items():
        whole = _goes_whole(db, session_id, kept_from)
        events = db.execute(
            "SELECT id FROM events WHERE id BETWEEN ? AND ? AND (? OR time BETWEEN 1 AND ? - 1)",
            (*session_range(session_id), whole, kept_from),
        ).fetchall()
        going.update(id_ for (id_,) in events)
        if events or whole:
            affected.append(_affected(db, session_id, len(events), whole))
    (shared,) = db.execute(
        "WITH going AS MATERIALIZED (SELECT value FROM json_each(?)) SELECT count(DISTINCT"
        " text_id) FROM parts"
        " WHERE event_id NOT IN going AND text_id IN"
        " (SELECT text_id FROM parts WHERE event_id IN going AND kind NOT IN ('system',"
        " 'injected', 'tools'))",
        (json.dumps(list(going)),),
    ).fetchone()
    return _summed(affected)._replace(shared_texts=shared)


def _goes_whole(db: sqlite3.Connection, session_id: int, kept_from: int) -> bool:
    return bool(
        db.execute("SELECT updated < ? FROM sessions WHERE id = ?", (kept_from, session_id)).fetchone()[0]
    )


def _affected(db: sqlite3.Connection, session_id: int, events: int, whole: bool) -> Affected:
    session, created, title = db.execute(
        "SELECT session, created, title FROM sessions WHERE id = ?", (session_id,)
    ).fetchone()
    name = short_name(db, session, created)
    return Affected(session, name, title or name, events, whole)


def _summed(sessions: Iterable[Affected]) -> Forgetting:
    listed = list(sessions)
    return Forgetting(listed, sum(each.events for each in listed))


def _cut(db: sqlite3.Connection, policy: Policy, session_id: int, kept_from: int) -> None:
    identity = db.execute(
        "SELECT agent, session, incarnation FROM sessions WHERE id = ?", (session_id,)
    ).fetchone()
    db.execute(
        "INSERT INTO forgotten_sessions VALUES (?1, ?2) ON CONFLICT DO UPDATE SET kept_from"
        " = max(kept_from, ?2)",
        (policy.session_hash(*identity), kept_from),
    )
    readings = db.execute(
        "SELECT id, staged FROM sessions WHERE agent = ? AND session = ? AND incarnation = ?", identity
    )
    for reading, staged in readings.fetchall():
        if staged or _goes_whole(db, reading, kept_from):
            db.execute(
                "DELETE FROM cursors WHERE log_id IN (SELECT id FROM logs WHERE session_id = ?)", (reading,)
            )
            db.execute(
                "UPDATE logs SET session_id = NULL, problems = NULL, signature = iif(?, NULL, signature)"
                " WHERE session_id = ?",
                (staged, reading),
            )
            delete_session(db, reading)
            continue
        old = f"SELECT id FROM events WHERE {within_session('id', '?1')} AND time BETWEEN 1 AND ?2 - 1"
        db.execute(f"DELETE FROM parts WHERE event_id IN ({old})", (reading, kept_from))
        db.execute(f"DELETE FROM events WHERE id IN ({old})", (reading, kept_from))
        # A title is drawn from how the session began.
        db.execute("UPDATE sessions SET title = NULL, title_source = NULL WHERE id = ?", (reading,))
