"""Takes over a baseline that another tool measured."""

import sqlalchemy as sa

from hindlog.errors import InputError
from hindlog.memory.inventory import Inventory
from hindlog.memory.ledger import Ledger


def adopt_baseline(ledger: Ledger, inventory: Inventory, target: str, entries: object, size: object) -> None:
    """For each file of a track. A file that has a baseline keeps it."""
    if not all(type(figure) is int and 0 <= figure < 2**40 for figure in (entries, size)):
        raise InputError("its entries and bytes are not counts")
    files = [file for file in inventory.files if file.target == target]
    if not files:
        raise InputError("the store has no such track")
    rows = [{"path": str(file.path), "entries": entries, "bytes": size} for file in files]
    with ledger.transaction() as db:
        db.execute(sa.insert(ledger.baselines).prefix_with("OR IGNORE"), rows)
