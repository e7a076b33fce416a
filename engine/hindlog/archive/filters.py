"""What narrows a search or a listing, and its SQL. `s`, `e` and `p` are a session, an event and a part."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

from hindlog.archive.references import find_session
from hindlog.errors import InputError
from hindlog.paths import StrPath, project_folders
from hindlog.text.times import Moment, parse_period
from hindlog.vocabulary import AGENTS, KINDS, SURFACES

Choice = str | Iterable[str] | None

_IN_FOLDERS = (
    "EXISTS (SELECT 1 FROM json_each(?) WHERE substr(s.project, 1, length(value)) = value"
    " AND substr(s.project, length(value) + 1, 1) IN ('', '/', '\\'))"
)


class View(NamedTuple):
    """What one agent may see, whatever it asks for."""

    everything: bool
    folders: tuple[str, ...]
    subfolders: bool
    pinned: tuple[str, ...]
    own_session: int | None
    sees_dsh_only: bool
    own_current: bool = False


class Filters(NamedTuple):
    surfaces: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    session_id: int | None = None
    folders: tuple[str, ...] = ()
    since: int | None = None
    until: int | None = None
    without: tuple[str, ...] = ()
    view: View | None = None


def make_filters(
    db: sqlite3.Connection,
    *,
    surface: Choice = None,
    kind: Choice = None,
    agent: Choice = None,
    session: str | None = None,
    project: StrPath | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    without: Choice = None,
) -> Filters:
    return Filters(
        surfaces=_chosen("surface", surface, SURFACES),
        kinds=_chosen("kind", kind, KINDS),
        agents=_chosen("agent", agent, AGENTS),
        session_id=None if session is None else find_session(db, session),
        folders=(*project_folders(project), str(project)) if project else (),
        since=None if since is None else parse_period(since)[0],
        until=None if until is None else parse_period(until)[1],
        without=_several(without),
    )


def _several(choice: Choice) -> tuple[str, ...]:
    return (choice,) if isinstance(choice, str) else tuple(choice or ())


def _chosen(name: str, choice: Choice, allowed: tuple[str, ...]) -> tuple[str, ...]:
    if wrong := [value for value in _several(choice) if value not in allowed]:
        raise InputError(f"There is no {name} {wrong[0]!r}. Choose from: {', '.join(allowed)}.")
    return _several(choice)


def session_conditions(filters: Filters) -> tuple[str, list[Any]]:
    conditions: list[tuple[str, Any]] = [
        ("s.agent IN (SELECT value FROM json_each(?))", _listed(filters.agents)),
        ("s.id = ?", filters.session_id),
        (_IN_FOLDERS, _listed_folders(filters.folders)),
        ("s.updated >= ?", filters.since),
    ]
    sql, values = _joined("NOT s.staged", conditions)
    if not (view := filters.view) or view.everything:
        return sql, values
    own = _IN_FOLDERS if view.subfolders else "rtrim(s.project, '/\\') IN (SELECT value FROM json_each(?))"
    seen = (
        f"{own} OR s.id = ? OR (s.agent = 'notes' AND s.project IS NULL)"
        " OR EXISTS (SELECT 1 FROM json_each(?) WHERE value IN (s.session, s.playthrough))"
    )
    return f"{sql} AND ({seen})", [
        *values,
        _listed_folders(view.folders),
        view.own_session,
        _listed(view.pinned),
    ]


def part_conditions(filters: Filters) -> tuple[str, list[Any]]:
    sql, values = session_conditions(filters)
    view = filters.view
    conditions: list[tuple[str, Any]] = [
        ("e.surface IN (SELECT value FROM json_each(?))", _listed(filters.surfaces)),
        ("p.kind IN (SELECT value FROM json_each(?))", _listed(filters.kinds)),
        ("e.time >= ?", filters.since),
        ("e.time <= ?", filters.until),
        (
            "NOT (s.id = ? AND e.surface = 'current')",
            view.own_session if view and not view.own_current else None,
        ),
    ]
    sql, more = _joined(sql, conditions)
    return sql, values + more


def _listed(values: Iterable[str]) -> str | None:
    listed = list(values)
    return json.dumps(listed) if listed else None


def _listed_folders(folders: Iterable[str]) -> str | None:
    return _listed(folder.rstrip("/\\") for folder in folders)


def _joined(first: str, conditions: list[tuple[str, Any]]) -> tuple[str, list[Any]]:
    used = [(sql, value) for sql, value in conditions if value is not None]
    return " AND ".join([first, *(sql for sql, _ in used)]), [value for _, value in used]
