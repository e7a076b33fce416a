"""Names of sessions and references to events, as they are printed and typed.

A printed reference is `SESSION:SEQ.CHECK`. A migration or a rewrite can renumber a log; the check
comes from the message's id and time, so an old reference still finds its event or says that it cannot.
"""

import re
import sqlite3
import zlib
from os.path import commonprefix
from typing import NamedTuple

from hindlog.archive.keys import event_id, session_range
from hindlog.errors import NotFoundError

_PREFIX = "session-"
_SHORTEST = 8
_KEPT_WHOLE = 24
_REFERENCE = r"(?s)(.+):(-?\d{1,9})(?:\.([0-9a-z]{4}))?"
_LAST = "\U0010ffff"


class Reference(NamedTuple):
    session_id: int
    seq: int | None = None
    notice: str | None = None


def check(message_id: str | None, time: int) -> str:
    number = zlib.crc32(f"{message_id}{time}".encode())
    return "".join("0123456789abcdefghjkmnpqrstvwxyz"[number >> shift & 31] for shift in (0, 5, 10, 15))


def reference(name: str, seq: int, message_id: str | None, time: int) -> str:
    return f"{name}:{seq}.{check(message_id, time)}"


def short_name(db: sqlite3.Connection, session: str, created: int) -> str:
    """The shortest comfortable name that only this session answers to."""
    bare = session.removeprefix(_PREFIX) or session
    word = re.match(r"[a-z]*[g-z][a-z]*-", bare)  # As in `playthrough-`, which tells no two apart.
    length = len(bare) if len(bare) <= _KEPT_WHOLE else _SHORTEST + (word.end() if word else 0)
    others = [name for _, name, _ in _starting_with(db, bare[:length])]
    if others.count(session) > 1:
        return f"{session}@{created}"
    others = [name.removeprefix(_PREFIX) for name in others if name != session]
    if bare in others:
        return session
    return bare[: max([length, *(len(commonprefix([bare, other])) + 1 for other in others)])]


def find_session(db: sqlite3.Connection, name: str) -> int:
    name = name.encode("utf-8", "replace").decode()
    found = _starting_with(db, name) if name else []
    if not found and "@" in name:
        prefix, _, created = name.rpartition("@")
        found = [row for row in _starting_with(db, prefix) if str(row[2]) == created]
        name = prefix
    found = (
        [row for row in found if row[1] == name]
        or [row for row in found if row[1] == _PREFIX + name]
        or found
    )
    if not found:
        raise NotFoundError(f"No session matches {name!r}. `hindlog sessions` lists them.")
    if len(found) > 1:
        names = ", ".join(short_name(db, session, created) for _, session, created in found[:8])
        raise NotFoundError(f"{name!r} matches {len(found)} sessions. Use one of: {names}")
    return found[0][0]


def find_event(db: sqlite3.Connection, text: str) -> Reference:
    """Resolve `SESSION`, `SESSION:SEQ` or `SESSION:SEQ.CHECK`."""
    text = text.strip().encode("utf-8", "replace").decode()
    parsed = re.fullmatch(_REFERENCE, text)
    if not parsed or db.execute("SELECT 1 FROM sessions WHERE session = ?", (text,)).fetchone():
        return Reference(find_session(db, text))
    session_id, seq, wanted = find_session(db, parsed[1]), int(parsed[2]), parsed[3]
    if not wanted:
        (renumbered,) = db.execute("SELECT renumbered FROM sessions WHERE id = ?", (session_id,)).fetchone()
        notice = (
            "This session's log was migrated or rewritten: a seq noted before that may name another event."
        )
        return Reference(session_id, seq, notice if renumbered else None)
    row = db.execute(
        "SELECT message_id, time FROM events WHERE id = ?", (event_id(session_id, seq),)
    ).fetchone()
    if row and check(*row) == wanted:
        return Reference(session_id, seq)
    events = db.execute(
        "SELECT seq, message_id, time FROM events WHERE id BETWEEN ? AND ?", session_range(session_id)
    )
    moved = [now for now, message_id, time in events if check(message_id, time) == wanted]
    if len(moved) != 1:
        raise NotFoundError(f"{text} no longer names one event: the log was rewritten. Search for it again.")
    return Reference(session_id, moved[0], f"The log was renumbered: event {seq} is now event {moved[0]}.")


def _starting_with(db: sqlite3.Connection, prefix: str) -> list[tuple[int, str, int]]:
    return db.execute(
        "SELECT id, session, created FROM sessions WHERE NOT staged"
        " AND (session BETWEEN ?1 AND ?1 || ?3 OR session BETWEEN ?2 AND ?2 || ?3) ORDER BY created",
        (prefix, _PREFIX + prefix, _LAST),
    ).fetchall()
