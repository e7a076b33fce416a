"""The archive as Datasette opens it."""

import sqlite3
from pathlib import Path
from typing import Any

from datasette.database import Database

from hindlog.archive.sql import fence, refuse_hidden_tables
from hindlog.database import connect

_LISTED_TABLES = {"sessions"}


class FencedDatabase(Database):  # type: ignore[misc]
    def connect(self, write: bool = False) -> sqlite3.Connection:
        """Read-only even when asked to write. Datasette's own would also misread `?` or `#` in a path."""
        connection = connect(Path(self.path), "ro", check_same_thread=False)
        fence(connection)
        self._all_file_connections.append(connection)
        return connection

    async def execute(self, sql: str, params: Any = None, *args: Any, **options: Any) -> Any:
        await self.execute_fn(lambda connection: refuse_hidden_tables(connection, sql, params or {}))
        return await super().execute(sql, params, *args, **options)

    async def hidden_table_names(self) -> list[str]:
        return [name for name in await self.table_names() if name not in _LISTED_TABLES]
