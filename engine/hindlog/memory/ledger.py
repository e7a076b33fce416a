"""steward.db through SQLAlchemy. The tables are reflected, so the migrations are their one definition."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hindlog.database import storage_errors
from hindlog.memory.entries import MemoryFile
from hindlog.memory.pending import now as now


class Ledger:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._path = path
        self._engine = sa.create_engine("sqlite://", creator=lambda: connection, poolclass=sa.StaticPool)
        self.proposals, self.operations, self.backups, self.removed, self.events = (
            _table(connection, name) for name in ("proposals", "operations", "backups", "removed", "events")
        )
        self.baselines, self.sweeps, self.rounds = (
            _table(connection, name) for name in ("baselines", "sweeps", "rounds")
        )

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[sa.Connection]:
        with storage_errors(self._path):
            try:
                with self._engine.begin() as db:
                    db.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                    yield db
            except sa.exc.DBAPIError as error:
                raise error.orig or error from None


def _table(connection: sqlite3.Connection, name: str) -> sa.Table:
    columns = connection.execute("SELECT name, pk FROM pragma_table_info(?)", (name,))
    return sa.Table(
        name,
        sa.MetaData(),
        *(
            sa.Column(column, sa.Integer if column == "id" else None, primary_key=bool(key))
            for column, key in columns
        ),
    )


def file_to_json(file: MemoryFile) -> str:
    return json.dumps(file._asdict(), default=str)


def file_from_json(text: str) -> MemoryFile:
    saved: dict[str, Any] = json.loads(text)
    saved["path"], saved["archive"] = Path(saved["path"]), saved["archive"] and Path(saved["archive"])
    saved["locks"] = tuple(map(Path, saved["locks"]))
    return MemoryFile(**saved)
