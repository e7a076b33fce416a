"""How large the context was at each request, and where it was compacted or pruned."""

import sqlite3
from bisect import bisect_right
from typing import NamedTuple

from hindlog.archive.keys import event_id, session_range
from hindlog.archive.lost import list_departures
from hindlog.archive.sessions import Session, describe_session


class Size(NamedTuple):
    number: int
    tokens: int


class Shrinking(NamedTuple):
    reason: str
    seq: int
    after_request: int


class Growth(NamedTuple):
    about: Session
    requests: int
    sizes: list[Size]  # Of the conversation's requests that logged their usage.
    shrinkings: list[Shrinking]


def measure_growth(db: sqlite3.Connection, session_id: int) -> Growth:
    about = describe_session(db, session_id)
    # Numbered as `list_requests` numbers them.
    rows = db.execute(
        "SELECT cut, CASE WHEN purpose = 'step' THEN input_tokens END FROM requests WHERE id BETWEEN ? AND ?"
        " ORDER BY cut NULLS LAST, id",
        (event_id(session_id, about.inherited_below), session_range(session_id)[1]),
    ).fetchall()
    cuts = [cut for cut, _ in rows if cut is not None]
    return Growth(
        about,
        len(rows),
        [Size(number, tokens) for number, (_, tokens) in enumerate(rows, 1) if tokens],
        [
            Shrinking(each.reason, each.seq, bisect_right(cuts, each.seq))
            for each in list_departures(db, session_id)
        ],
    )
