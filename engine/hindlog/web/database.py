"""The archive as Datasette opens it."""

import re
import sqlite3
from pathlib import Path
from typing import Any

from datasette.database import Database

from hindlog.archive.sql import HIDDEN_TABLES, fence

_LISTED_TABLES = {"sessions"}


class FencedDatabase(Database):  # type: ignore[misc]
    def connect(self, write: bool = False) -> sqlite3.Connection:
        """Read-only even when asked to write. Datasette's own would also misread `?` or `#` in a path."""
        connection = sqlite3.connect(f"{Path(self.path).as_uri()}?mode=ro", uri=True, check_same_thread=False)
        fence(connection)
        self._all_file_connections.append(connection)
        return connection

    async def execute(self, sql: str, params: Any = None, *args: Any, **options: Any) -> Any:
        await self.execute_fn(lambda connection: _refuse_hidden_tables(connection, sql, params or {}))
        return await super().execute(sql, params, *args, **options)

    async def hidden_table_names(self) -> list[str]:
        return [name for name in await self.table_names() if name not in _LISTED_TABLES]


def _refuse_hidden_tables(connection: sqlite3.Connection, sql: str, params: Any) -> None:
    """SQLite never asks the authorizer about a USING or NATURAL join's columns, so read the bytecode."""
    if re.match(r"\s*explain\s", sql, re.IGNORECASE):
        return  # It reads no rows.
    tables = connection.execute("SELECT tbl_name, rootpage FROM sqlite_master")
    hidden = {page for name, page in tables if name in HIDDEN_TABLES}
    for _, opcode, _, page, *_ in connection.execute(f"EXPLAIN {sql}", params).fetchall():
        if opcode in ("OpenRead", "ReopenIdx") and page in hidden:
            raise sqlite3.OperationalError("Secrets cannot be read here.")
