"""Forgetting across both databases."""

from typing import Any

from hindlog.archive.facade import Archive
from hindlog.archive.forgetting import Forgetting
from hindlog.memory.facade import Steward


def forget_everywhere(archive: Archive, dry_run: bool = False, **chosen: Any) -> Forgetting:
    """`Archive.forget`, and the same in steward.db."""
    planned, records = archive.forget(**chosen, dry_run=True), 0
    if (archive.home / "steward.db").exists():
        full_id = chosen.get("session") and archive.show(chosen["session"], summaries=True).session
        with Steward(archive.home, project=None) as steward:
            records = steward.forget(**chosen | {"session": full_id}, dry_run=dry_run)
    if records and not dry_run:
        archive.ingest()  # The searchable copies of removed entries go first.
    return (planned if dry_run else archive.forget(**chosen))._replace(steward_records=records)
