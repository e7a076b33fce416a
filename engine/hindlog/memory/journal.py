"""Changes several files as one: back up, write, then commit. After a crash the change is taken back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import sqlalchemy as sa

from hindlog.errors import BusyError, HindlogError, StorageError
from hindlog.files import TEMPORARY_FILES, write_atomically
from hindlog.memory.documents import parse, read_bytes
from hindlog.memory.entries import MemoryFile
from hindlog.memory.ledger import Ledger, file_from_json, file_to_json
from hindlog.memory.locks import holding


class Rewrite(NamedTuple):
    """None is a file that does not exist."""

    file: MemoryFile
    before: bytes | None
    after: bytes | None


class ChangedMeanwhile(BusyError):
    pass


@contextmanager
def rewriting(ledger: Ledger, number: int, rewrites: Sequence[Rewrite]) -> Iterator[sa.Connection]:
    """Write the files in order, and give the transaction that makes it final. The caller holds the locks."""
    backups = ledger.backups
    with ledger.transaction() as db:
        for file, before, after in rewrites:
            row = {"file": file_to_json(file), "before": before, "after": after}
            db.execute(sa.insert(backups).values(proposal_id=number, unfinished=1, **row))
    try:
        for rewrite in rewrites:
            _write(rewrite)
        with ledger.transaction() as db:
            db.execute(sa.update(backups).where(backups.c.unfinished == 1).values(unfinished=0))
            yield db
    except (HindlogError, KeyboardInterrupt):
        _take_back(ledger, _load(ledger, backups.c.unfinished == 1))
        raise


def backups_of(ledger: Ledger, number: int) -> list[Rewrite]:
    return _load(ledger, ledger.backups.c.proposal_id == number)


def recover(ledger: Ledger) -> None:
    """The caller holds the steward's lock, so whoever left these rows is dead."""
    if rewrites := _load(ledger, ledger.backups.c.unfinished == 1):
        with holding(lock for rewrite in rewrites for lock in rewrite.file.locks if lock.parent.is_dir()):
            _take_back(ledger, rewrites)
            for rewrite in rewrites:
                for leftover in rewrite.file.path.resolve().parent.glob(TEMPORARY_FILES):
                    leftover.unlink(missing_ok=True)


def inverse(rewrite: Rewrite) -> Rewrite:
    """What takes a rewrite back now: its very bytes if nobody wrote since, else entry by entry."""
    file, present = rewrite.file, read_bytes(rewrite.file)
    if present in (rewrite.before, rewrite.after):
        return Rewrite(file, present, rewrite.before)
    document = parse(file, present)
    pieces = list(document.pieces)
    document.revert(parse(file, rewrite.before), parse(file, rewrite.after))
    return Rewrite(file, present, present if document.pieces == pieces else document.text().encode())


def _load(ledger: Ledger, condition: sa.ColumnElement[bool]) -> list[Rewrite]:
    with ledger.transaction(writes=False) as db:
        rows = db.execute(sa.select(ledger.backups).where(condition).order_by(ledger.backups.c.id))
        return [Rewrite(file_from_json(row.file), row.before, row.after) for row in rows]


def _take_back(ledger: Ledger, rewrites: Sequence[Rewrite]) -> None:
    for rewrite in reversed(rewrites):
        _write(inverse(rewrite))
    with ledger.transaction() as db:
        db.execute(sa.delete(ledger.backups).where(ledger.backups.c.unfinished == 1))


def _write(rewrite: Rewrite) -> None:
    file, before, after = rewrite

    def check_unchanged() -> None:
        """Claude Code takes no lock, and two waiters can both break a stale one of evolve's."""
        if read_bytes(file) != before:
            raise ChangedMeanwhile(f"Another program keeps changing {file.path}. Try again.")

    if after == before:
        return
    try:
        if after is None:
            check_unchanged()
            file.path.resolve().unlink()
        else:
            file.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(file.path, after.decode(), last_check=check_unchanged)
    except OSError as error:
        raise StorageError(f"Cannot write {file.path}: {error.strerror}.") from error
