"""What both databases share: opening, migrating, locking, and SQLite's errors in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from hindlog.errors import BusyError, StorageError
from hindlog.paths import create_private

BUSY_SECONDS = 30
_REMEDIES = {
    "SQLITE_FULL": "The disk is full: free some space and run the command again. Nothing stored was lost.",
    "SQLITE_IOERR": "Check that the disk has space, and run the command again. Nothing stored was lost.",
    "SQLITE_READONLY": "Make the folder writable, free space on its disk, or set HINDLOG_HOME to another.",
    "SQLITE_CANTOPEN": "Check the folder's permissions, or set HINDLOG_HOME to another.",
    "SQLITE_NOTADB": "Move the file aside, or restore it from a backup.",
    "SQLITE_CORRUPT": "Run `hindlog doctor`.",
}
_CANNOT_WRITE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")


def _primary_code(error: sqlite3.Error) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = _primary_code(error)
        if code == "SQLITE_BUSY":
            raise BusyError(f"Another process is still writing {path}. Try again when it ends.") from error
        raise StorageError(f"{path}: {error}. {_REMEDIES.get(code, '')}".strip()) from error


def connect(path: Path, mode: str = "rw", **options: Any) -> sqlite3.Connection:
    """Connect to a database that exists. On a read-only or full disk, the connection can only read.

    Even a reader makes two files beside a database in WAL mode, unless it is told to do without.
    """
    address = path.absolute().as_uri()
    try:
        return _connect_and_read(f"{address}?mode={mode}", options)
    except sqlite3.OperationalError as error:
        if _primary_code(error) not in _CANNOT_WRITE:
            raise
    log = path.with_name(f"{path.name}-wal")
    # `immutable` would overlook the commits that are still in the log.
    means = "readonly_shm" if log.exists() and log.stat().st_size else "immutable"
    return _connect_and_read(f"{address}?mode=ro&{means}=1", options)


def _connect_and_read(address: str, options: dict[str, Any]) -> sqlite3.Connection:
    connection: sqlite3.Connection = sqlite3.connect(address, uri=True, **options)
    try:
        connection.execute("PRAGMA user_version").fetchall()
    except BaseException:
        connection.close()
        raise
    return connection


def open_database(path: Path, version: int) -> sqlite3.Connection:
    """Open a database, and create or migrate it first if need be. Transactions are explicit."""
    create_private(path)
    with storage_errors(path):
        connection = connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        try:
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            if found > version:
                raise StorageError(
                    f"{path} was written by a newer release (format {found}; this one reads up to "
                    f"{version}). Upgrade Hindlog. The file was not changed."
                )
            if found < version:
                _migrate(path)
        except BaseException:
            connection.close()
            raise
    return connection


def _migrate(path: Path) -> None:
    import runpy

    from sqlite_utils import Database

    package = Path(__file__).parent
    folder = (
        package / "migrations" if (package / "migrations").is_dir() else package.parents[1] / "migrations"
    )
    migrations = runpy.run_path(str(folder / f"{path.stem}.py"))["migrations"]
    with (
        file_lock(path.with_name("migrate.lock"), BUSY_SECONDS),
        closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as connection,
    ):
        connection.execute("PRAGMA page_size = 16384")
        connection.execute("PRAGMA journal_mode = WAL")
        migrations.apply(Database(connection, execute_plugins=False))


@contextmanager
def transaction(connection: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    connection.execute(f"BEGIN {mode}")
    with connection:
        yield


@contextmanager
def file_lock(path: Path, wait_seconds: float) -> Iterator[None]:
    """A lock between processes that works on every platform and dies with its holder."""
    create_private(path)
    with storage_errors(path):
        holder = sqlite3.connect(path, timeout=wait_seconds, isolation_level=None)
    with closing(holder):
        with storage_errors(path):
            holder.execute("PRAGMA journal_mode = MEMORY")
            holder.execute("BEGIN EXCLUSIVE")
        yield
