"""The proposals that await review. Other commands mention them, so this is quick to import."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from hindlog.config import load_settings
from hindlog.database import connect

DAY = 86_400_000


class Pending(NamedTuple):
    id: str
    summary: str
    created: int
    age_days: int


def now() -> int:
    return int(time.time() * 1000)


def age_in_days(created: int) -> int:
    return max(0, now() - created) // DAY


def id_of(number: int) -> str:
    return f"p{number:04}"


def pending_proposals(db: sqlite3.Connection) -> list[Pending]:
    rows = db.execute("SELECT id, summary, created FROM proposals WHERE status = 'pending' ORDER BY id")
    return [Pending(id_of(n), summary, made, age_in_days(made)) for n, summary, made in rows]


def describe_pending(pending: list[Pending]) -> str:
    days = pending[0].age_days
    count = "1 memory proposal is" if len(pending) == 1 else f"{len(pending):,} memory proposals are"
    age = {0: "less than a day", 1: "1 day"}.get(days, f"{days:,} days")
    return f"{count} pending, the oldest for {age}. Run `hindlog memory review`."


def peek_pending(home: Path) -> list[Pending]:
    """For callers that must neither create steward.db nor fail because of it."""
    with suppress(sqlite3.Error), closing(connect(home / "steward.db", "ro", timeout=0.1)) as db:
        return pending_proposals(db)
    return []


def reminder(home: Path) -> str:
    """Empty if nothing is pending, and in manual mode."""
    pending = peek_pending(home)
    return describe_pending(pending) if pending and not load_settings(home).memory.manual else ""
