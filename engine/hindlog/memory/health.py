"""What `doctor` needs to know of the memory files and steward.db. It changes and creates nothing."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from hindlog.config import MemorySettings
from hindlog.database import open_database, storage_errors
from hindlog.errors import StorageError
from hindlog.memory.entries import LIVE, LOG, MemoryFile
from hindlog.memory.facade import FORMAT_VERSION
from hindlog.memory.inventory import Inventory
from hindlog.memory.locks import is_stale
from hindlog.memory.stores import claude_files, evolve_directory, evolve_files


class StoreHealth(NamedTuple):
    files: int
    unreadable: list[str]
    irregular: list[str]
    stale_locks: list[str]


def store_health(settings: MemorySettings, thorough: bool) -> StoreHealth:
    """Only a thorough run reads the logs, which may be many."""
    root, project = evolve_directory(settings.directory), Path.cwd()
    every = [*evolve_files(root, project, list), *claude_files(project, list)]
    inventory = Inventory((file for file in every if thorough or file.role != LOG), project)
    present = [file for file in inventory.files if inventory.data(file)]
    irregular = [str(file.path) for file in present if _is_irregular(file, inventory)]
    locks = sorted({str(lock) for file in every for lock in file.locks if is_stale(lock)})
    return StoreHealth(len(present), list(inventory.problems.values()), irregular, locks)


def _is_irregular(file: MemoryFile, inventory: Inventory) -> bool:
    """Evolve refuses to edit a live file that it would not write back byte for byte."""
    if file.store != "evolve" or file.role != LIVE or not (entries := inventory.entries([file])):
        return False
    data = inventory.data(file)
    canonical = "\n§\n".join(entry.text for entry in entries) + "\n"
    fused = any(separator.encode() in data for separator in ("\r\n§\n", "\n§\r\n"))
    return fused or data.endswith(b"\r\n") or data.replace(b"\r\n", b"\n") != canonical.encode()


def ledger_damage(path: Path, thorough: bool) -> list[str]:
    if not path.exists():
        return []
    try:
        with closing(open_database(path, FORMAT_VERSION)) as db, storage_errors(path):
            db.execute("SELECT count(*) FROM proposals")
            found = db.execute("PRAGMA integrity_check").fetchall() if thorough else []
    except StorageError as error:
        return [str(error)]
    return [message for (message,) in found if message != "ok"]
