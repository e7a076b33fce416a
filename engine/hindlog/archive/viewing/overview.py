"""The archive at a glance."""

import sqlite3
from datetime import date, timedelta
from typing import NamedTuple

from hindlog.archive.ingesting.mirror import Mirror, Problem
from hindlog.archive.keys import within_session
from hindlog.vocabulary import SURFACES

WEEKS = 52


class AgentTotals(NamedTuple):
    agent: str
    sessions: int
    events: dict[str, int]  # By label, without the copies that forks inherited.


class Overview(NamedTuple):
    agents: list[AgentTotals]
    weeks: list[tuple[date, int]]  # Sessions by the week in which they began, up to the last week with any.
    swept: int | None
    newest: int | None
    problems: list[Problem]


def overview(db: sqlite3.Connection, mirror: Mirror) -> Overview:
    swept = mirror.last_sweep()
    (newest,) = db.execute("SELECT max(updated) FROM sessions").fetchone()
    agents = db.execute(
        "SELECT agent, count(*) FROM sessions WHERE NOT staged GROUP BY 1 ORDER BY 2 DESC"
    ).fetchall()
    totals = [AgentTotals(agent, sessions, _labels(db, agent)) for agent, sessions in agents]
    return Overview(totals, _weeks(db), int(swept * 1000) if swept else None, newest, mirror.problems())


def _labels(db: sqlite3.Connection, agent: str) -> dict[str, int]:
    counts = ", ".join(f"count(*) FILTER (WHERE e.surface = '{surface}')" for surface in SURFACES)
    row = db.execute(
        f"SELECT {counts} FROM sessions s CROSS JOIN events e ON {within_session('e.id', 's.id')}"
        " WHERE s.agent = ? AND NOT s.staged AND e.id - (s.id << 32) NOT BETWEEN 0 AND s.inherited_below - 1",
        (agent,),
    ).fetchone()
    return dict(zip(SURFACES, row, strict=True))


def _weeks(db: sqlite3.Connection) -> list[tuple[date, int]]:
    counts = dict(
        db.execute(
            "SELECT date(created / 1000, 'unixepoch', 'localtime', '-6 days', 'weekday 1'), count(*)"
            " FROM sessions WHERE created AND NOT staged GROUP BY 1"
        )
    )
    if not counts:
        return []
    mondays = (date.fromisoformat(max(counts)) - timedelta(weeks=back) for back in reversed(range(WEEKS)))
    return [(monday, counts.get(str(monday), 0)) for monday in mondays]
