"""Finds where candidate texts occur, under the filters."""

import json
import sqlite3
from typing import NamedTuple

from hindlog.archive.filters import Filters, part_conditions


class Place(NamedTuple):
    text_id: int
    event_id: int
    session_id: int
    inherited: bool
    time: int
    kind: str
    title: str | None
    surface: str


def find_places(db: sqlite3.Connection, text_ids: list[int], filters: Filters) -> dict[int, list[Place]]:
    """The places of each text that has any, best first: originals before forks' copies, then the newest."""
    conditions, values = part_conditions(filters)
    rows = db.execute(
        "SELECT p.text_id, e.id, s.id, e.seq BETWEEN 0 AND s.inherited_below - 1 AS"
        " inherited, e.time, p.kind,"
        " s.title, e.surface FROM json_each(?) wanted CROSS JOIN parts p ON p.text_id = wanted.value"
        " CROSS JOIN events e ON e.id = p.event_id CROSS JOIN sessions s ON s.id = e.session_id"
        f" WHERE {conditions} ORDER BY wanted.key, s.id IS NOT ?, inherited, e.time DESC,"
        " s.session, e.id DESC",
        [json.dumps(text_ids), *values, filters.view and filters.view.own_session],
    )
    places: dict[int, list[Place]] = {}
    for row in rows:
        places.setdefault(row[0], []).append(Place._make(row))
    return places


def count_copies(places: list[Place]) -> int:
    return sum(not place.inherited for place in places) or 1


def one_per_session(places: list[Place]) -> list[Place]:
    """A fork's copy counts only where the filters leave no original."""
    originals = [place for place in places if not place.inherited] or places
    return list({place.session_id: place for place in reversed(originals)}.values())[::-1]
