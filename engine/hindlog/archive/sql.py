"""Connections for other people's SQL: they can write nothing, and cannot see the secrets."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from hindlog.archive.texts import unpack
from hindlog.database import connect, storage_errors
from hindlog.errors import InputError
from hindlog.text.query import match_all, parse_query

HIDDEN_TABLES = frozenset({"secrets", "forgotten_texts", "sqlite_dbpage", "sqlite_dbdata"})
MESSAGES_MATCHING = "text_id in (select rowid from texts_fts where texts_fts match fts_query(:search))"
_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_TRANSACTION,
}
_DESCRIBING_PRAGMAS = {
    "foreign_key_list",
    "index_info",
    "index_list",
    "index_xinfo",
    "table_info",
    "table_xinfo",
}
_QUERYING_PRAGMAS = {
    "compile_options",
    "data_version",
    "database_list",
    "page_size",
    "schema_version",
    "user_version",
}


class Rows(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]


def fence(connection: sqlite3.Connection) -> None:
    connection.create_function("unpack", 1, unpack, deterministic=True)
    connection.create_function("fts_query", 1, _fts_query, deterministic=True)
    connection.execute("PRAGMA query_only = 1")
    connection.set_authorizer(_authorize)


def refuse_hidden_tables(connection: sqlite3.Connection, query: str, parameters: Any) -> None:
    """SQLite never asks the authorizer about a USING or NATURAL join's columns, so read the bytecode."""
    if re.match(r"\s*explain\s", query, re.IGNORECASE):
        return  # It reads no rows.
    if re.search("sqlite_db(page|data)", query, re.IGNORECASE):
        raise sqlite3.OperationalError("Raw pages cannot be read here")
    tables = connection.execute("SELECT tbl_name, rootpage FROM sqlite_master")
    hidden = {page for name, page in tables if name in HIDDEN_TABLES}
    as_text, connection.text_factory = connection.text_factory, bytes  # An operand may be any blob.
    try:
        program = connection.execute(f"EXPLAIN {query}", parameters).fetchall()
    finally:
        connection.text_factory = as_text
    if any(opcode in (b"OpenRead", b"ReopenIdx") and page in hidden for _, opcode, _, page, *_ in program):
        raise sqlite3.OperationalError("Secrets cannot be read here")


def run_sql(path: Path, query: str) -> Rows:
    with storage_errors(path), closing(connect(path, "ro")) as connection:
        fence(connection)
        connection.set_progress_handler(lambda: None, 100_000)  # Gives Python a turn, so Ctrl-C is heard.
        try:
            refuse_hidden_tables(connection, query, {})
            cursor = connection.execute(query)
            return Rows([column[0] for column in cursor.description or ()], cursor.fetchall())
        except (sqlite3.Error, ValueError) as error:
            refused = "authoriz" in str(error) or "readonly" in str(error)
            raise InputError(
                f"SQL error: {error}." + (" Only reading is allowed." if refused else "")
            ) from error


def _fts_query(text: object) -> str:
    return match_all(parse_query(str(text)).groups) or '""'


def _authorize(action: int, name: str | None, detail: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_READ:
        return sqlite3.SQLITE_IGNORE if name in HIDDEN_TABLES else sqlite3.SQLITE_OK
    if action == sqlite3.SQLITE_PRAGMA:
        pragma = (name or "").lower()
        allowed = pragma in _DESCRIBING_PRAGMAS or (pragma in _QUERYING_PRAGMAS and detail is None)
    else:
        # SQLite asks for this update whenever it connects a virtual table; `query_only` refuses real ones.
        allowed = action in _READING or (action == sqlite3.SQLITE_UPDATE and name == "sqlite_master")
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
