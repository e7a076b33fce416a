"""Forgetting across both databases."""

from pathlib import Path
from typing import Any

from hindlog.archive.facade import Archive
from hindlog.archive.forgetting import Forgetting
from hindlog.config import load_settings
from hindlog.memory.facade import Steward
from hindlog.memory.inventory import Inventory
from hindlog.memory.stores import claude_files, evolve_directory, evolve_files


def forget_everywhere(archive: Archive, dry_run: bool = False, **chosen: Any) -> Forgetting:
    """`Archive.forget`, and the same in steward.db."""
    records = 0
    if (archive.home / "steward.db").exists():
        if not dry_run:
            archive.forget(**chosen, dry_run=True)  # It refuses a bad choice before anything is erased.
        full_id = chosen.get("session") and archive.session(chosen["session"]).id
        with Steward(archive.home, project=None) as steward:
            records = steward.forget(**chosen | {"session": full_id}, dry_run=dry_run)
    if records and not dry_run:
        archive.ingest()  # The searchable copies of removed entries go first.
    result = archive.forget(**chosen, dry_run=dry_run)
    return result._replace(steward_records=records, memory_files=_files_holding(archive, chosen.get("text")))


def _files_holding(archive: Archive, text: str | None) -> tuple[str, ...]:
    if not text:
        return ()
    directory = evolve_directory(load_settings(archive.home).memory.directory)
    here = Path.cwd()
    inventory = Inventory([*evolve_files(directory, here, list), *claude_files(here, list)], here)
    wanted = text.strip().encode(errors="replace").lower()
    return tuple(str(file.path) for file in inventory.files if wanted in inventory.data(file).lower())
