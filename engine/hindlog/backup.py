"""A consistent copy of Hindlog's home, which is itself a usable home."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from hindlog.config import FILE_NAME
from hindlog.database import connect, storage_errors
from hindlog.errors import InputError


def back_up(home: Path, folder: Path) -> list[str]:
    """Each database is copied as of one moment, whatever is being written. The folder appears only whole."""
    if not (home / "archive.db").exists():
        raise InputError(f"There is no archive in {home} yet.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty. Name a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".hindlog-", dir=folder.parent) as scratch:
        (copy := Path(scratch, "home")).mkdir(mode=0o700)
        for source in filter(Path.exists, (home / "archive.db", home / "steward.db")):
            (copy / source.name).touch(mode=0o600)
            with (
                storage_errors(source),
                closing(connect(source)) as original,
                closing(sqlite3.connect(copy / source.name)) as duplicate,
            ):
                original.backup(duplicate)
        for source in filter(Path.exists, (home / FILE_NAME, home / "assembly")):
            (shutil.copytree if source.is_dir() else shutil.copy)(source, copy / source.name)
        if folder.exists():
            folder.rmdir()
        copy.rename(folder)
    return sorted(path.name for path in folder.iterdir())
