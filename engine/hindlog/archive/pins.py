"""Sessions and playthroughs that a user has made part of a project's memory."""

import sqlite3
from typing import NamedTuple

from hindlog.archive.references import find_session
from hindlog.database import transaction
from hindlog.errors import NotFoundError
from hindlog.paths import StrPath, absolute


class Pin(NamedTuple):
    project: str
    session: str
    title: str | None


def list_pins(db: sqlite3.Connection) -> list[Pin]:
    rows = db.execute(
        "SELECT project, session, (SELECT title FROM sessions WHERE session = pins.session AND NOT staged)"
        " FROM pins ORDER BY 1, 2"
    )
    return list(map(Pin._make, rows))


def set_pin(db: sqlite3.Connection, name: str, project: StrPath, pinned: bool) -> None:
    with transaction(db):
        known = db.execute("SELECT session FROM pins WHERE session = ?", (name,)).fetchone()
        (session,) = (
            known
            or db.execute("SELECT session FROM sessions WHERE id = ?", (find_session(db, name),)).fetchone()
        )
        pin = (str(absolute(project)), session)
        if pinned:
            db.execute("INSERT OR IGNORE INTO pins VALUES (?, ?)", pin)
        elif not db.execute("DELETE FROM pins WHERE project = ? AND session = ?", pin).rowcount:
            raise NotFoundError(f"{name} is not pinned to {pin[0]}. `hindlog pin` lists the pins.")
