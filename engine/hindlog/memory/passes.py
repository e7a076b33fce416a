"""What is recorded about each file between passes: its baseline, and when it last had one."""

import sqlalchemy as sa

from hindlog.memory.entries import LIVE, LOG
from hindlog.memory.inventory import Inventory
from hindlog.memory.ledger import Ledger, now


def set_baselines(ledger: Ledger, inventory: Inventory, reset: bool) -> None:
    """Claude Code's files take none: their budget is what it loads."""
    files = [file for file in inventory.files if file.role == LIVE and not file.is_markdown]
    with ledger.transaction() as db:
        for file in files:
            db.execute(sa.delete(ledger.baselines).where(ledger.baselines.c.path == str(file.path)))
            if not reset:
                inventory.require_readable(file)
                size = {"entries": len(inventory.entries([file])), "bytes": len(inventory.data(file))}
                db.execute(sa.insert(ledger.baselines).values(path=str(file.path), **size))


def mark_swept(ledger: Ledger, inventory: Inventory) -> None:
    if rows := [{"path": str(file.path), "time": now()} for file in inventory.files if file.role != LOG]:
        with ledger.transaction() as db:
            db.execute(sa.insert(ledger.sweeps).prefix_with("OR REPLACE"), rows)
