"""Applies a proposal whole or not at all, to exactly the text that was reviewed, and undoes it."""

from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

import sqlalchemy as sa

from hindlog.errors import InputError, StorageError
from hindlog.memory import journal
from hindlog.memory.documents import Document, parse, read_bytes
from hindlog.memory.entries import LIVE, Entry, MemoryFile
from hindlog.memory.journal import ChangedMeanwhile, Rewrite
from hindlog.memory.ledger import Ledger, now
from hindlog.memory.locks import holding
from hindlog.memory.proposals import Operation, Proposal, number_of, require, set_status
from hindlog.memory.stores import archive_of

_ATTEMPTS = 5


class _Stale(Exception):
    def __init__(self, message: str, found: dict[int, str]) -> None:
        super().__init__(message)
        self.found = found


def apply(ledger: Ledger, proposal: Proposal, automatic: bool) -> None:
    """Leaves the proposal applied, stale or failed. The caller holds the steward's lock."""
    require(proposal, "applied")
    number = number_of(proposal.id)

    def attempt() -> None:
        with holding(_locks(proposal)), journal.rewriting(ledger, number, _plan(proposal.ops)) as db:
            set_status(ledger, db, proposal, "applied", automatic=automatic)
            _note_applied(ledger, db, proposal)

    try:
        _retrying(attempt)
    except _Stale as stale:
        with ledger.transaction() as db:
            set_status(ledger, db, proposal, "stale", str(stale))
            for position in range(len(proposal.ops)):
                chosen = (ledger.operations.c.proposal_id == number) & (
                    ledger.operations.c.position == position
                )
                db.execute(sa.update(ledger.operations).where(chosen).values(found=stale.found.get(position)))
    except StorageError as error:
        with ledger.transaction() as db:
            set_status(ledger, db, proposal, "failed", str(error))


def undo(ledger: Ledger, proposal: Proposal) -> None:
    require(proposal, "undone")
    number = number_of(proposal.id)
    if not (backups := journal.backups_of(ledger, number)):
        raise InputError(f"{proposal.id} has no backup any longer.")

    def attempt() -> None:
        with (
            holding(_locks(proposal)),
            journal.rewriting(ledger, number, [journal.inverse(each) for each in reversed(backups)]) as db,
        ):
            set_status(ledger, db, proposal, "undone")
            for table in (ledger.backups, ledger.removed):
                db.execute(sa.delete(table).where(table.c.proposal_id == number))

    _retrying(attempt)


def _retrying(attempt: Callable[[], None]) -> None:
    for _ in range(_ATTEMPTS - 1):
        with suppress(ChangedMeanwhile):
            return attempt()
    return attempt()


def _locks(proposal: Proposal) -> list[Path]:
    return [lock for op in proposal.ops for lock in op.file.locks]


class _Files:
    def __init__(self) -> None:
        self.before: dict[Path, bytes | None] = {}
        self._documents: dict[Path, Document] = {}

    def __getitem__(self, file: MemoryFile) -> Document:
        real = file.path.resolve()  # Two targets may be links to one file.
        if real not in self._documents:
            self.before[file.path] = data = read_bytes(file)
            self._documents[real] = parse(file, data)
        return self._documents[real]


def _plan(ops: list[Operation]) -> list[Rewrite]:
    files = _Files()
    changes: dict[Document, list[tuple[Entry, str | None]]] = {}
    stale = {}
    for position, op in enumerate(ops):
        document = files[op.file]
        taken = [entry for entry, _ in changes.setdefault(document, [])]
        same = [
            entry
            for entry in document.entries
            if (entry.text, entry.heading) == (op.before, op.heading) and entry not in taken
        ]
        if same:
            changes[document].append(
                (next((entry for entry in same if entry.id == op.entry_id), same[-1]), op.after)
            )
        else:
            stale[position] = _successor(op, document)
    if stale:
        names = ", ".join(ops[position].entry_id for position in stale)
        raise _Stale(f"Nothing was written: {names} changed, moved or went after this was proposed.", stale)
    going = {entry for changed in changes.values() for entry, _ in changed}
    for op in ops:
        remaining = (
            entry.text == each.text
            for each in op.survivors
            for entry in files[each.file].entries
            if entry not in going
        )
        if op.survivors and not any(remaining):
            raise _Stale(
                f"Nothing was written: {op.survivors[0].entry_id}, which was to stay in place"
                f" of {op.entry_id}, changed or went.",
                {},
            )
    for document, changed in changes.items():
        document.change(changed)
    for op in ops:
        if op.op == "archive":
            archive = files[archive_of(op.file)]
            archive.append(op.before)
            changes.setdefault(archive, [])
    # Archives first, so that at no moment is an entry in neither file.
    ordered = sorted(changes, key=lambda document: document.file.role == LIVE)
    return [Rewrite(each.file, files.before[each.file.path], each.text().encode()) for each in ordered]


def _successor(op: Operation, document: Document) -> str:
    """Shown to the reviewer only: it is never acted on."""
    same_id = [entry.text for entry in document.entries if entry.id == op.entry_id]
    others = [
        entry.text for entry in document.entries if all(entry.text != each.text for each in op.survivors)
    ]
    return next(iter(same_id or get_close_matches(op.before, others, n=1)), "")


def _note_applied(ledger: Ledger, db: sa.Connection, proposal: Proposal) -> None:
    reason = " — ".join(filter(None, [proposal.summary, proposal.reason]))
    shared = {
        "proposal_id": number_of(proposal.id),
        "time": now(),
        "session": proposal.session,
        "reason": reason,
    }
    rows = [
        {**shared, "op": op.op, "target": op.file.target, "project": op.file.project, "text": op.before}
        for op in proposal.ops
    ]
    db.execute(sa.insert(ledger.removed), rows)
    swept = [{"path": str(op.file.path), "time": now()} for op in proposal.ops]
    db.execute(sa.insert(ledger.sweeps).prefix_with("OR REPLACE"), swept)
