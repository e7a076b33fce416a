"""How many proposals await review, for callers that must neither create steward.db nor fail because of it."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path


def pending_count(home: Path) -> int:
    address = f"{(home / 'steward.db').absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True, timeout=0.1)) as db:
        return int(db.execute("SELECT count(*) FROM proposals WHERE status = 'pending'").fetchone()[0])
    return 0
